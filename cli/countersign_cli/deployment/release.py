"""The release step: streams, roles and migrations, with rights that no service is given."""

from pydantic import BaseModel, Field, SecretStr

from countersign_cli.stack import setup
from countersign_contracts.topology import ServiceName
from countersign_runtime.settings import Settings, load


class DatabaseUrls(BaseModel):
    admin: SecretStr
    owner: SecretStr
    service: SecretStr


class ReleaseSettings(Settings):
    nats_url: str
    nats_admin_password: SecretStr
    nats_replicas: int = Field(1, ge=1, le=5)
    databases: dict[ServiceName, DatabaseUrls]


def run() -> None:
    settings = load(ReleaseSettings)
    password = settings.nats_admin_password.get_secret_value()
    setup.provision_streams(settings.nats_url, password, settings.nats_replicas)
    for service, urls in settings.databases.items():
        setup.migrate_database(
            service,
            admin_url=urls.admin.get_secret_value(),
            owner_url=urls.owner.get_secret_value(),
            service_url=urls.service.get_secret_value(),
        )
