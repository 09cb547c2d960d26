"""Runs the Alembic revisions in a service's `migrations` folder."""

from alembic import command, op
from alembic.config import Config
from sqlalchemy import NullPool, create_engine, func, select

from countersign_contracts.topology import ServiceName
from countersign_runtime.store.connections import psycopg_url

_MIGRATION_LOCK = 0xC0517


def upgrade(service: ServiceName, owner_url: str) -> None:
    """All or nothing, and safe to run from several places at once."""
    config = Config()
    config.set_main_option("script_location", "countersign_runtime.store:alembic")
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", f"countersign_{service}:migrations")
    with create_engine(psycopg_url(owner_url), poolclass=NullPool).begin() as connection:
        connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def run_sql(script: str) -> None:
    """For a revision written in plain SQL, where `%` and `:` mean what they mean to Postgres."""
    op.get_bind().exec_driver_sql(script, execution_options={"no_parameters": True})


def index_for_search(table: str, *columns: str) -> None:
    """Speeds up finding a part of these columns. Revisions run this, so it never changes.

    Red Hat packages `pg_trgm` apart from Postgres. Without it, the same queries read the table.
    """
    available = "SELECT 1 FROM pg_available_extensions WHERE name = 'pg_trgm'"
    if op.get_bind().exec_driver_sql(available).scalar():
        trigrams = ", ".join(f"{column} gin_trgm_ops" for column in columns)
        run_sql(f"""
            CREATE EXTENSION IF NOT EXISTS pg_trgm;
            CREATE INDEX {table}_by_part ON {table} USING gin ({trigrams});
        """)
