import pytest

from countersign_contracts.topology import GATEWAY, REFUNDS
from countersign_runtime.store import database_setup, migrations


@pytest.mark.parametrize("service", [GATEWAY, REFUNDS])
async def test_a_postgres_without_trigrams_is_migrated_without_their_index(harness, service):
    harness.database_url(service)
    owner = database_setup.owner_of(service)
    indexes = "SELECT FROM pg_indexes WHERE strpos(indexdef, 'gin_trgm_ops') > 0"
    assert await harness.sql(service, indexes)
    for statement in (
        "DROP SCHEMA public CASCADE",
        "CREATE SCHEMA public",
        # Found before the catalog's own, this view makes the server seem to have no extensions.
        "CREATE VIEW public.pg_available_extensions AS SELECT '' AS name",
        f"ALTER DATABASE {service} SET search_path = public, pg_catalog",
    ):
        await harness.sql(service, statement, owner=True)

    migrations.upgrade(service, harness.postgres.url(owner, service))

    assert await harness.sql(service, "SELECT FROM alembic_version", owner=True)
    assert not await harness.sql(service, indexes)
