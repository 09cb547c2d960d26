"""A turn may come from a form, a reply may list requests, and a message may hold photos."""

from countersign_runtime.store.migrations import run_sql

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    run_sql("""
        ALTER TABLE turns ADD COLUMN submission jsonb;
        ALTER TABLE messages
            ADD COLUMN requests jsonb NOT NULL DEFAULT '[]',
            ADD COLUMN attachments jsonb NOT NULL DEFAULT '[]';

        CREATE TABLE attachments (
            id              uuid PRIMARY KEY,
            conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
            content         bytea NOT NULL,
            created_at      timestamptz NOT NULL DEFAULT now()
        );
        CREATE INDEX attachments_by_conversation ON attachments (conversation_id);
    """)
