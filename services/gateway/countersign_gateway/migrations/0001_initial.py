"""Conversations, their turns and their messages."""

from countersign_runtime.store.deliveries import DELIVERIES
from countersign_runtime.store.migrations import run_sql
from countersign_runtime.store.tables import FIRST_VERSION

revision = "0001"
down_revision = None


def upgrade() -> None:
    run_sql(FIRST_VERSION)
    run_sql(DELIVERIES)
    run_sql("""
        CREATE TABLE conversations (
            id             uuid PRIMARY KEY,
            customer_email text NOT NULL,
            channel        text NOT NULL DEFAULT 'chat',
            held           boolean NOT NULL DEFAULT false,
            hold_revision  bigint NOT NULL DEFAULT 0,
            version        bigint NOT NULL DEFAULT 0,
            created_at     timestamptz NOT NULL DEFAULT now()
        );
        CREATE INDEX conversations_by_customer ON conversations (customer_email, created_at);

        CREATE TABLE turns (
            id              uuid PRIMARY KEY,
            position        bigint GENERATED ALWAYS AS IDENTITY,
            conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
            customer_email  text NOT NULL,
            vip             boolean NOT NULL,
            idempotency_key text,
            text            text NOT NULL,
            masked          text[] NOT NULL,
            trace           jsonb NOT NULL,
            state           text NOT NULL CHECK (state IN ('queued', 'running', 'closed')),
            created_at      timestamptz NOT NULL,
            expires_at      timestamptz,
            closed_at       timestamptz,
            outcome         text,
            handoff_reason  text,
            steps           jsonb,
            token_allowance integer NOT NULL,
            tokens          integer NOT NULL DEFAULT 0,
            cost_usd        double precision,
            injection       boolean NOT NULL DEFAULT false
        );
        CREATE INDEX turns_by_conversation ON turns (conversation_id, position);
        CREATE INDEX turns_by_customer ON turns (customer_email, created_at);
        CREATE INDEX turns_by_age ON turns (created_at);
        CREATE UNIQUE INDEX turns_by_key ON turns (customer_email, idempotency_key)
            WHERE idempotency_key IS NOT NULL;
        CREATE UNIQUE INDEX one_running_turn ON turns (conversation_id) WHERE state = 'running';

        CREATE TABLE token_days (day date PRIMARY KEY, tokens bigint NOT NULL);

        CREATE TABLE messages (
            id              uuid PRIMARY KEY,
            position        bigint GENERATED ALWAYS AS IDENTITY,
            conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
            turn_id         uuid,
            role            text NOT NULL,
            outcome         text,
            text            text NOT NULL,
            citations       jsonb NOT NULL,
            focus           jsonb,
            approval_id     uuid,
            author          text,
            created_at      timestamptz NOT NULL
        );
        CREATE INDEX messages_in_order ON messages (conversation_id, position);

        CREATE TABLE chatwoot_threads (
            conversation_id uuid PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
            account         bigint NOT NULL,
            number          bigint NOT NULL,
            owner           text NOT NULL DEFAULT 'agent',
            changed_at      timestamptz NOT NULL DEFAULT now(),
            resolved_by     bigint,
            UNIQUE (number, account)
        );

        CREATE TABLE chatwoot_messages (
            conversation_id uuid REFERENCES conversations ON DELETE CASCADE,
            number          bigint,
            sender          text NOT NULL,
            digest          text NOT NULL,
            received_at     timestamptz NOT NULL DEFAULT now(),
            PRIMARY KEY (conversation_id, number)
        );
        CREATE INDEX chatwoot_messages_by_sender ON chatwoot_messages (sender, received_at);
    """)
