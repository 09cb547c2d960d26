"""What each service is told: its addresses, and its own secrets only."""

import base64
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from countersign_cli.client import OPERATOR, token_name
from countersign_cli.home import Home, read_json, write_private
from countersign_cli.stack import nats_server, postgres_server
from countersign_cli.stack.ports import LOOPBACK, free_port
from countersign_contracts.topology import (
    APPROVALS,
    CLASSIFIER,
    GATEWAY,
    REFUNDS,
    RETRIEVER,
    ServiceName,
)
from countersign_runtime.bus import broker_setup
from countersign_runtime.store.database_setup import owner_of

WITH_DATABASE = (GATEWAY, RETRIEVER, REFUNDS, APPROVALS)

# Each pair gives the caller COUNTERSIGN_<CALLEE>_URL and COUNTERSIGN_<CALLEE>_TOKEN.
CALLS = (
    (GATEWAY, REFUNDS),
    (GATEWAY, RETRIEVER),
    (APPROVALS, REFUNDS),
    (APPROVALS, GATEWAY),
    (APPROVALS, RETRIEVER),
)

# The user's variables that begin this way reach only these services. All others reach every one.
PRIVATE_TO = {
    "ANTHROPIC_": (CLASSIFIER, RETRIEVER, REFUNDS),
    "COUNTERSIGN_ALERT_": (APPROVALS,),
    "COUNTERSIGN_MCP_": (APPROVALS,),
    "COUNTERSIGN_OIDC_": (APPROVALS,),
    "COUNTERSIGN_CHATWOOT_": (GATEWAY,),
    "COUNTERSIGN_IMAP_": (GATEWAY,),
    "COUNTERSIGN_JWKS_": (GATEWAY,),
    "COUNTERSIGN_JWT_": (GATEWAY,),
    "COUNTERSIGN_MAIL_": (GATEWAY,),
    "COUNTERSIGN_OPERATOR_": (),
    "COUNTERSIGN_SHOP_": (REFUNDS,),
    "COUNTERSIGN_SHOPIFY_API_": (REFUNDS,),
    "COUNTERSIGN_SHOPIFY_CLIENT_": (REFUNDS,),
    "COUNTERSIGN_SHOPIFY_SHOP": (GATEWAY, REFUNDS),
    "COUNTERSIGN_SMTP_": (GATEWAY,),
    "COUNTERSIGN_STRIPE_": (REFUNDS,),
    "COUNTERSIGN_WEAVIATE_": (RETRIEVER,),
    "COUNTERSIGN_WOOCOMMERCE_": (REFUNDS,),
}

SIGNING_KEY = "approvals.signing_key"
AUDIT_KEY = "approvals.audit_key"
JWT_SECRET = "gateway.jwt_secret"
_NATS_USERS = (broker_setup.ADMIN, *ServiceName)


def fresh_secrets() -> dict[str, str]:
    roles = (postgres_server.ADMIN, *WITH_DATABASE, *map(owner_of, WITH_DATABASE))
    names = [
        AUDIT_KEY,
        JWT_SECRET,
        *(f"nats.{user}" for user in _NATS_USERS),
        *(f"postgres.{role}" for role in roles),
        *(token_name(service, caller) for service in ServiceName for caller in _callers(service)),
    ]
    fresh = {name: secrets.token_hex(32) for name in names}
    fresh[SIGNING_KEY] = _base64(Ed25519PrivateKey.generate().private_bytes_raw())
    return fresh


def load_secrets(home: Home) -> dict[str, str]:
    """Makes those that are missing, so that a new version can add some."""
    fresh, kept = fresh_secrets(), read_json(home.secrets_file)
    if fresh.keys() - kept.keys():
        write_private(home.secrets_file, json.dumps(fresh | kept, indent=2) + "\n")
    return fresh | kept


@dataclass(frozen=True)
class Wiring:
    secrets: Mapping[str, str] = field(repr=False)
    public_ports: Mapping[ServiceName, int]
    internal_ports: Mapping[ServiceName, int]
    nats_port: int
    postgres_port: int

    @classmethod
    def on_free_ports(
        cls, secrets: Mapping[str, str], gateway_port: int, refunds_port: int | None = None
    ) -> Self:
        public = {GATEWAY: gateway_port, APPROVALS: gateway_port + 1}
        taken = (*public.values(), refunds_port or 0)
        internal = {service: free_port(besides=taken) for service in ServiceName}
        return cls(
            secrets,
            public,
            internal | {REFUNDS: refunds_port or internal[REFUNDS]},
            nats_port=free_port(besides=taken),
            postgres_port=free_port(besides=taken),
        )

    @property
    def nats_url(self) -> str:
        return nats_server.url(self.nats_port)

    @property
    def nats_passwords(self) -> dict[str, str]:
        return {user: self.secrets[f"nats.{user}"] for user in _NATS_USERS}

    def postgres_password(self, role: str) -> str:
        return self.secrets[f"postgres.{role}"]

    def postgres_url(self, role: str, database: str) -> str:
        return postgres_server.url(self.postgres_port, role, self.postgres_password(role), database)

    def public_url(self, service: ServiceName) -> str:
        return f"http://{LOOPBACK}:{self.public_ports[service]}"

    def internal_url(self, service: ServiceName) -> str:
        return f"http://{LOOPBACK}:{self.internal_ports[service]}"

    def environment(
        self, service: ServiceName, inherited: Mapping[str, str], *, demo: bool
    ) -> dict[str, str]:
        # Settings are read whatever their case, so they are filtered that way too.
        managed = {name for other in ServiceName for name in self._settings(other, demo)}
        environment = {
            name: value
            for name, value in inherited.items()
            if name.upper() not in managed and _may_see(service, name.upper())
        }
        if service in self.public_ports:
            environment.setdefault("COUNTERSIGN_CONSOLE_URL", self.public_url(APPROVALS))
        if service is GATEWAY:
            environment.setdefault("COUNTERSIGN_CHAT_URL", self.public_url(GATEWAY))
            given = {name.upper() for name, value in environment.items() if value}
            shop_signs = "COUNTERSIGN_JWKS_URL" in given and not demo
            if "COUNTERSIGN_JWT_SECRET" not in given and not shop_signs:
                environment["COUNTERSIGN_JWT_SECRET"] = self.secrets[JWT_SECRET]
            if not inherited.get("ANTHROPIC_API_KEY"):
                environment["COUNTERSIGN_TOKENS_PER_TURN"] = "0"
        return environment | self._settings(service, demo)

    def _settings(self, service: ServiceName, demo: bool) -> dict[str, str]:
        tokens = {caller: self.secrets[token_name(service, caller)] for caller in _callers(service)}
        settings = {
            "DEMO": json.dumps(demo),
            "HOST": LOOPBACK,
            "INTERNAL_PORT": str(self.internal_ports[service]),
            "INTERNAL_TOKENS": json.dumps(tokens),
            "NATS_URL": self.nats_url,
            "NATS_PASSWORD": self.nats_passwords[service],
        }
        if service in WITH_DATABASE:
            settings["DATABASE_URL"] = self.postgres_url(service, service)
        if service in self.public_ports:
            settings["PORT"] = str(self.public_ports[service])
        for caller, callee in CALLS:
            if caller is service:
                settings[f"{callee.upper()}_URL"] = self.internal_url(callee)
                settings[f"{callee.upper()}_TOKEN"] = self.secrets[token_name(callee, caller)]
        if service is APPROVALS:
            settings["SIGNING_KEY"] = self.secrets[SIGNING_KEY]
            settings["AUDIT_KEY"] = self.secrets[AUDIT_KEY]
        if service is REFUNDS:
            key = Ed25519PrivateKey.from_private_bytes(base64.b64decode(self.secrets[SIGNING_KEY]))
            settings["VERIFY_KEYS"] = _base64(key.public_key().public_bytes_raw())
        return {f"COUNTERSIGN_{name}": value for name, value in settings.items()}


def _callers(service: ServiceName) -> list[str]:
    return [OPERATOR, *(caller for caller, callee in CALLS if callee is service)]


def _may_see(service: ServiceName, variable: str) -> bool:
    return all(
        service in services
        for prefix, services in PRIVATE_TO.items()
        if variable.startswith(prefix)
    )


def _base64(raw: bytes) -> str:
    return base64.b64encode(raw).decode()
