"""The wiring of `up`, with the addresses that compose.yaml gives its containers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote

from countersign_cli.deployment.keys import APPROVALS_ADMIN
from countersign_cli.stack.postgres_server import ADMIN
from countersign_cli.stack.wiring import Wiring
from countersign_contracts.topology import APPROVALS, GATEWAY, ServiceName

NATS_URL = "COUNTERSIGN_NATS_URL"
POSTGRES = "COUNTERSIGN_POSTGRES_HOST"
APPROVALS_POSTGRES = "COUNTERSIGN_APPROVALS_POSTGRES_HOST"
SERVERS = (NATS_URL, POSTGRES, APPROVALS_POSTGRES)


@dataclass(frozen=True)
class ComposeWiring(Wiring):
    elsewhere: Mapping[str, str] = field(default_factory=dict)
    """Those of `SERVERS` that the shop runs itself."""

    @classmethod
    def of(cls, secrets: Mapping[str, str], elsewhere: Mapping[str, str]) -> Self:
        return cls(
            secrets,
            public_ports={GATEWAY: 8000, APPROVALS: 8001},
            internal_ports=dict.fromkeys(ServiceName, 9000),
            nats_port=4222,
            postgres_port=5432,
            elsewhere=elsewhere,
        )

    @property
    def nats_url(self) -> str:
        return self.elsewhere.get(NATS_URL, f"nats://nats:{self.nats_port}")

    def postgres_url(self, role: str, database: str) -> str:
        return self._url(database, role, self.postgres_password(role), database)

    def postgres_admin_password(self, service: ServiceName) -> str:
        own_instance = service is APPROVALS
        return self.secrets[APPROVALS_ADMIN] if own_instance else self.postgres_password(ADMIN)

    def postgres_admin_url(self, service: ServiceName) -> str:
        return self._url(service, ADMIN, self.postgres_admin_password(service), "postgres")

    def internal_url(self, service: ServiceName) -> str:
        return f"http://{service}:{self.internal_ports[service]}"

    def _url(self, service: str, role: str, password: str, database: str) -> str:
        if service == APPROVALS:
            host = self.elsewhere.get(
                APPROVALS_POSTGRES, f"approvals-postgres:{self.postgres_port}"
            )
        else:
            host = self.elsewhere.get(POSTGRES, f"postgres:{self.postgres_port}")
        return f"postgresql://{role}:{quote(password, safe='')}@{host}/{database}"
