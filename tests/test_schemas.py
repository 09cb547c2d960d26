from importlib import import_module

import pytest

from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS, RETRIEVER
from countersign_runtime.store import tables as shared


@pytest.mark.parametrize(
    ("service", "module"),
    [
        (GATEWAY, "countersign_gateway.tables"),
        (RETRIEVER, "countersign_retriever.tables"),
        (REFUNDS, "countersign_refunds.store.tables"),
        (APPROVALS, "countersign_approvals.tables"),
    ],
)
async def test_the_migrations_make_exactly_the_columns_that_the_code_declares(
    harness, service, module
):
    tables = [*import_module(module).metadata.tables.values(), *shared.metadata.tables.values()]

    migrated = await harness.sql(
        service,
        """SELECT table_name, column_name FROM information_schema.columns
           WHERE table_schema = 'public' AND table_name <> 'alembic_version'""",
    )

    declared = {(table.name, column.name) for table in tables for column in table.columns}
    assert {tuple(row.values()) for row in migrated} == declared
