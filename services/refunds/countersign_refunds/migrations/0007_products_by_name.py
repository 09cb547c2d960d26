"""Finds a product by the words of its name, for a question about stock or price."""

from countersign_runtime.store.migrations import run_sql

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    run_sql("""
        CREATE INDEX products_by_name ON products
            USING gin (to_tsvector('simple', document->>'name'));
    """)
