"""Writes a file for each container, holding its own secrets only."""

import json
import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

import click

from countersign_cli import deployed
from countersign_cli.client import OPERATOR, token_name
from countersign_cli.deployment.addresses import SERVERS, ComposeWiring
from countersign_cli.deployment.keys import OLD_VERIFY_KEYS, WEAVIATE_KEY, Keys
from countersign_cli.home import write_private
from countersign_cli.stack.wiring import WITH_DATABASE
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS, ServiceName
from countersign_runtime.bus import broker_setup
from countersign_runtime.store.database_setup import owner_of
from countersign_runtime.telemetry.trace_export import OTLP_ENDPOINTS, ZIPKIN_ENDPOINT

NATS_REPLICAS = "COUNTERSIGN_NATS_REPLICAS"
_SETTING = re.compile(r"""([A-Za-z_]\w*)=(["']?)(.*)\2""")

Variables = dict[str, str]


def write_files(folder: Path) -> None:
    """All but secrets.json is derived from that and from settings.env, so it can be rewritten."""
    own = read_settings(folder / "settings.env")
    keys = Keys(folder / "secrets")
    elsewhere = {name: own.pop(name) for name in SERVERS if name in own}
    wiring = ComposeWiring.of(keys.complete(), elsewhere)
    users = broker_setup.authorization_block(wiring.nats_passwords)
    containers = {
        "release": _release(wiring, own.pop(NATS_REPLICAS, "1")),
        **_services(wiring, own),
        "cli": _command_line(wiring),
        # Compose recreates a container when its variables change, but not when a mounted file does.
        "nats": {"USERS_SHA256": sha256(users.encode()).hexdigest()},
        "postgres": {"POSTGRES_PASSWORD": wiring.postgres_admin_password(REFUNDS)},
        "approvals-postgres": {"POSTGRES_PASSWORD": wiring.postgres_admin_password(APPROVALS)},
        "weaviate": {"AUTHENTICATION_APIKEY_ALLOWED_KEYS": wiring.secrets[WEAVIATE_KEY]},
    }
    for container, variables in containers.items():
        lines = "".join(f"{name}={value}\n" for name, value in sorted(variables.items()))
        write_private(keys.file.with_name(f"{container}.env"), lines)
    write_private(keys.file.with_name("nats.conf"), users)


def read_settings(path: Path) -> Variables:
    settings = {}
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        if not (setting := _SETTING.fullmatch(line)):
            raise click.ClickException(f"{path}, line {number}: expected NAME=value.")
        if setting[3]:
            settings[setting[1].upper()] = setting[3]
    return settings


def _services(wiring: ComposeWiring, own: Mapping[str, str]) -> dict[str, Variables]:
    defaults = {}
    if "COUNTERSIGN_WEAVIATE_URL" not in own:
        defaults["COUNTERSIGN_WEAVIATE_URL"] = "http://weaviate:8080"
        defaults["COUNTERSIGN_WEAVIATE_API_KEY"] = wiring.secrets[WEAVIATE_KEY]
    if not own.keys() & {*OTLP_ENDPOINTS, ZIPKIN_ENDPOINT}:
        defaults["OTEL_EXPORTER_OTLP_ENDPOINT"] = "http://jaeger:4318"
    fixed = {"COUNTERSIGN_ENVIRONMENT": "production", "COUNTERSIGN_HOST": "0.0.0.0"}
    services = {
        service.value: wiring.environment(service, {**defaults, **own}, demo=False) | fixed
        for service in ServiceName
    }
    if old_keys := wiring.secrets.get(OLD_VERIFY_KEYS):
        services[REFUNDS]["COUNTERSIGN_VERIFY_KEYS"] += f",{old_keys}"
    for name, value in own.items():
        if not any(variables.get(name) == value for variables in services.values()):
            raise click.ClickException(
                f"settings.env cannot set {name}: a deployment always runs in production mode, "
                "without the demo, and with its own addresses and secrets."
            )
    return services


def _release(wiring: ComposeWiring, nats_replicas: str) -> Variables:
    databases = {
        service: {
            "admin": wiring.postgres_admin_url(service),
            "owner": wiring.postgres_url(owner_of(service), service),
            "service": wiring.postgres_url(service, service),
        }
        for service in WITH_DATABASE
    }
    return {
        "COUNTERSIGN_DATABASES": json.dumps(databases),
        "COUNTERSIGN_NATS_ADMIN_PASSWORD": wiring.nats_passwords[broker_setup.ADMIN],
        "COUNTERSIGN_NATS_URL": wiring.nats_url,
        NATS_REPLICAS: nats_replicas,
    }


def _command_line(wiring: ComposeWiring) -> Variables:
    variables = {
        deployed.CHAT_URL: f"http://{GATEWAY}:{wiring.public_ports[GATEWAY]}",
        deployed.CONSOLE_URL: f"http://{APPROVALS}:{wiring.public_ports[APPROVALS]}",
    }
    for service in ServiceName:
        variables[deployed.url_variable(service)] = wiring.internal_url(service)
        variables[deployed.token_variable(service)] = wiring.secrets[token_name(service, OPERATOR)]
    return variables
