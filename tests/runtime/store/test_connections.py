import pytest
from sqlalchemy import text

from countersign_contracts.topology import REFUNDS
from countersign_runtime.store.connections import Connections


@pytest.mark.parametrize("purpose", ["reading", "writing"])
async def test_the_first_statement_after_postgres_dropped_its_connections_succeeds(
    harness, purpose
):
    connections = Connections(harness.database_url(REFUNDS))

    async def backend():
        async with getattr(connections, purpose)() as db:
            return (await db.execute(text("SELECT pg_backend_pid()"))).scalar()

    try:
        first = await backend()
        await harness.sql(REFUNDS, f"SELECT pg_terminate_backend({first}, 10000)")

        assert await backend() != first
    finally:
        await connections.close()
