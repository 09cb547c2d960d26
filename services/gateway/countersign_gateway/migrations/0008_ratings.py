"""Customers rate answers, and conversations are counted by the day that they began."""

from countersign_runtime.store.migrations import run_sql

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    run_sql("""
        ALTER TABLE messages ADD COLUMN rating text;
        CREATE INDEX messages_rated ON messages (created_at) WHERE rating IS NOT NULL;
        CREATE INDEX conversations_by_age ON conversations (created_at);
        ALTER TABLE chatwoot_threads ADD COLUMN dry_run_at timestamptz;
    """)
