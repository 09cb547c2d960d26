import json

import pytest

from countersign_cli.home import Home
from countersign_cli.stack.wiring import CALLS, Wiring, load_secrets
from countersign_contracts.topology import GATEWAY, ServiceName


@pytest.fixture
def wiring(tmp_path):
    return Wiring.on_free_ports(load_secrets(Home(tmp_path)), 8000)


def holders(wiring, value, inherited=None):
    return [
        service
        for service in ServiceName
        if value in str(wiring.environment(service, inherited or {}, demo=False))
    ]


def test_only_a_caller_s_token_is_ever_shared_between_two_services(wiring):
    shared = {name for name, value in wiring.secrets.items() if len(holders(wiring, value)) > 1}

    assert shared == {f"{callee}.token.{caller}" for caller, callee in CALLS}


def test_no_service_gets_an_owner_s_password(wiring):
    owners = [value for name, value in wiring.secrets.items() if name.endswith("_owner")]

    assert [holders(wiring, password) for password in owners] == [[]] * 4


@pytest.mark.parametrize(
    ("variable", "services"),
    [
        ("COUNTERSIGN_STRIPE_API_KEY", ["refunds"]),
        ("countersign_stripe_api_key", ["refunds"]),
        ("ANTHROPIC_API_KEY", ["classifier", "retriever", "refunds"]),
        ("COUNTERSIGN_CHATWOOT_API_TOKEN", ["gateway"]),
        ("COUNTERSIGN_JWT_SECRET", ["gateway"]),
        ("COUNTERSIGN_OIDC_CLIENT_SECRET", ["approvals"]),
        ("COUNTERSIGN_WEAVIATE_URL", ["retriever"]),
        ("COUNTERSIGN_SIGNING_KEY", []),
        ("COUNTERSIGN_DATABASE_URL", []),
        ("HTTPS_PROXY", list(ServiceName)),
    ],
)
def test_a_user_s_variable_reaches_only_the_services_that_need_it(wiring, variable, services):
    assert holders(wiring, "the user's", {variable: "the user's"}) == services


def test_a_shop_that_signs_with_its_own_keys_gets_a_shared_secret_only_in_the_demo(wiring):
    inherited = {"COUNTERSIGN_JWKS_URL": "https://shop.example.com/keys"}

    assert "COUNTERSIGN_JWT_SECRET" not in wiring.environment(GATEWAY, inherited, demo=False)
    assert "COUNTERSIGN_JWT_SECRET" in wiring.environment(GATEWAY, inherited, demo=True)


def test_a_missing_secret_is_added_and_the_others_are_kept(tmp_path):
    home = Home(tmp_path)
    kept = load_secrets(home)
    del kept["nats.refunds"]
    home.secrets_file.write_text(json.dumps(kept))

    secrets = load_secrets(home)

    assert secrets.items() > kept.items()
    assert load_secrets(home) == secrets
