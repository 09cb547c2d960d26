import psycopg
import pytest

from countersign_contracts.topology import APPROVALS, GATEWAY


@pytest.mark.parametrize("role", ["gateway", "gateway_owner"])
async def test_a_service_s_roles_cannot_enter_another_database(harness, role):
    for service in (GATEWAY, APPROVALS):
        harness.database_url(service)

    with pytest.raises(psycopg.OperationalError, match="permission denied for database"):
        await psycopg.AsyncConnection.connect(harness.postgres.url(role, APPROVALS))


async def test_a_role_needs_its_password(harness):
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        await psycopg.AsyncConnection.connect(harness.database_url(GATEWAY), password="wrong")


@pytest.mark.parametrize(
    "statement",
    [
        "ALTER TABLE inbox DROP CONSTRAINT inbox_pkey",
        "ALTER TABLE inbox DISABLE TRIGGER ALL",
        "SET session_replication_role = replica",
        "TRUNCATE inbox",
        "CREATE TABLE extra ()",
    ],
)
async def test_a_service_cannot_change_its_own_schema_or_switch_off_triggers(harness, statement):
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        await harness.sql(GATEWAY, statement)
