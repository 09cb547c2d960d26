"""A guest may leave an address for a person's reply."""

from countersign_runtime.store.migrations import run_sql

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    run_sql("""
        ALTER TABLE conversations ADD COLUMN reply_to text;
        CREATE INDEX conversations_by_reply_to ON conversations (reply_to)
            WHERE reply_to IS NOT NULL;
    """)
