"""An article knows whether a person has worked on it, and a deleted one can be brought back."""

from countersign_runtime.store.migrations import run_sql

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    run_sql("""
        ALTER TABLE articles
            ADD COLUMN imported  boolean NOT NULL DEFAULT true,
            ADD COLUMN edited_by text,
            ADD COLUMN edited_at timestamptz;

        CREATE TABLE deleted_articles (LIKE articles, PRIMARY KEY (id));
    """)
