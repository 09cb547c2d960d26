"""The email channel."""

from countersign_runtime.store.migrations import run_sql

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    run_sql("""
        ALTER TABLE turns ADD COLUMN proven boolean NOT NULL DEFAULT true;

        CREATE TABLE mailboxes (
            name         text PRIMARY KEY,
            uid_validity bigint NOT NULL,
            last_uid     bigint NOT NULL,
            connected_at timestamptz NOT NULL DEFAULT now()
        );

        CREATE TABLE mail_receipts (
            id          uuid PRIMARY KEY,
            received_at timestamptz NOT NULL DEFAULT now()
        );

        CREATE TABLE mail_threads (
            id              uuid PRIMARY KEY,
            position        bigint GENERATED ALWAYS AS IDENTITY,
            conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
            address         text NOT NULL,
            message_id      text,
            ancestors       text[] NOT NULL,
            subject         text NOT NULL
        );
        CREATE INDEX mail_threads_by_conversation ON mail_threads (conversation_id, position);
        CREATE INDEX mail_threads_by_message_id ON mail_threads (message_id);

        CREATE TABLE mail_links (
            digest          text PRIMARY KEY,
            conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
            mail_id         uuid NOT NULL,
            proposal        jsonb NOT NULL,
            expires_at      timestamptz NOT NULL,
            used            boolean NOT NULL DEFAULT false
        );
        CREATE INDEX mail_links_by_conversation ON mail_links (conversation_id);

        CREATE TABLE unseen_messages (
            conversation_id uuid REFERENCES conversations ON DELETE CASCADE,
            message_id      uuid,
            due_at          timestamptz NOT NULL,
            PRIMARY KEY (conversation_id, message_id)
        );
    """)
