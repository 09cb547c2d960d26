import subprocess
import sys

import pytest

from countersign_approvals.settings import ApprovalsSettings
from countersign_cli.deployment.files import read_settings
from countersign_gateway.settings import GatewaySettings
from countersign_refunds.settings import RefundsSettings
from countersign_retriever.settings import RetrieverSettings
from countersign_runtime.production import require_fit_for_production
from tests.deploy.tools import initialised

KINDS = {
    "approvals": ApprovalsSettings,
    "gateway": GatewaySettings,
    "refunds": RefundsSettings,
    "retriever": RetrieverSettings,
}


@pytest.fixture
def check(tmp_path, monkeypatch):
    def check(service, **changes):
        generated = read_settings(initialised(tmp_path) / "secrets" / f"{service}.env")
        for name, value in (generated | changes).items():
            monkeypatch.setenv(name, value)
        try:
            require_fit_for_production(KINDS[service]())
        except SystemExit as refusal:
            return str(refusal)
        return None

    return check


@pytest.mark.parametrize(
    ("service", "variable", "value"),
    [
        ("gateway", "COUNTERSIGN_JWT_SECRET", "change-me-0123456789-abcdefghijklmnop"),
        ("gateway", "COUNTERSIGN_NATS_PASSWORD", "hunter2"),
        ("gateway", "COUNTERSIGN_REFUNDS_TOKEN", "gateway-token"),
        ("approvals", "COUNTERSIGN_AUDIT_KEY", "ab" * 32),
        ("approvals", "COUNTERSIGN_SIGNING_KEY", "A" * 43 + "="),
        ("approvals", "COUNTERSIGN_INTERNAL_TOKENS", '{"operator": "1234"}'),
        ("refunds", "COUNTERSIGN_DATABASE_URL", "postgresql://refunds:refunds@postgres/refunds"),
        ("refunds", "COUNTERSIGN_STRIPE_API_KEY", "sk_live_xxxxxxxx"),
        ("retriever", "ANTHROPIC_API_KEY", "your-key-here"),
        ("refunds", "ANTHROPIC_API_KEY", "your-key-here"),
    ],
)
def test_a_weak_secret_is_refused_by_its_name_and_never_shown(check, service, variable, value):
    refusal = check(service, **{variable: value})

    assert refusal.startswith(f"Invalid settings for production: {variable}: ")
    assert value not in refusal


@pytest.mark.parametrize("service", KINDS)
def test_generated_secrets_and_a_provider_s_short_key_are_accepted(check, service):
    assert check(service, COUNTERSIGN_STRIPE_API_KEY="rk_live_4eC39HqLyj") is None


def test_development_takes_any_secret(check):
    lax = {"COUNTERSIGN_ENVIRONMENT": "development", "COUNTERSIGN_NATS_PASSWORD": "1"}

    assert check("gateway", **lax) is None


def test_a_service_does_not_start_with_the_demo(tmp_path):
    environment = read_settings(initialised(tmp_path) / "secrets" / "gateway.env")
    # Should it start after all, it must stay on this machine and join nothing.
    contained = {"COUNTERSIGN_HOST": "127.0.0.1", "OTEL_TRACES_EXPORTER": "nonsense"}

    done = subprocess.run(
        [sys.executable, "-m", "countersign_gateway"],
        env=environment | contained | {"COUNTERSIGN_DEMO": "true"},
        capture_output=True,
        text=True,
        timeout=120,
    )

    assert done.returncode == 1
    assert done.stderr.startswith("Invalid settings for production: COUNTERSIGN_DEMO: ")
