"""A conversation has a language, and a reply may offer choices."""

from countersign_runtime.store.migrations import run_sql

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    run_sql("""
        ALTER TABLE conversations ADD COLUMN language text NOT NULL DEFAULT 'en';
        ALTER TABLE messages
            ADD COLUMN language text NOT NULL DEFAULT 'en',
            ADD COLUMN choices jsonb NOT NULL DEFAULT '[]';
    """)
