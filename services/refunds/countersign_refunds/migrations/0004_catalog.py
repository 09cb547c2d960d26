"""Products, each with the keys by which an order's lines find it."""

from countersign_runtime.store.migrations import run_sql

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    run_sql("""
        CREATE TABLE products (
            id       text PRIMARY KEY,
            keys     text[] NOT NULL,
            document json NOT NULL  -- jsonb would sort a variant's options
        );
        CREATE INDEX products_by_key ON products USING gin (keys);
    """)
