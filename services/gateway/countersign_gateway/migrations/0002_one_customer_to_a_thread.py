"""A Chatwoot thread may have had several customers, each with a conversation of their own."""

from countersign_runtime.store.migrations import run_sql

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    run_sql("""
        ALTER TABLE chatwoot_threads
            ADD COLUMN retired boolean NOT NULL DEFAULT false,
            DROP CONSTRAINT chatwoot_threads_number_account_key;
        CREATE INDEX chatwoot_threads_by_number ON chatwoot_threads (number, account);
        CREATE UNIQUE INDEX one_current_link ON chatwoot_threads (number, account)
            WHERE NOT retired;

        -- No address in a stored thread was proved. Its owner gets it back by showing a token,
        -- unless it also holds someone else's turns.
        WITH claimed AS (
            SELECT conversation_id AS id, array_agg(DISTINCT customer_email) AS addresses
            FROM chatwoot_threads JOIN (
                SELECT conversation_id, customer_email FROM turns
                UNION SELECT id, customer_email FROM conversations
            ) AS writers USING (conversation_id)
            WHERE customer_email NOT LIKE '%@chatwoot.invalid'
            GROUP BY conversation_id
        ), retiring AS (
            UPDATE chatwoot_threads SET retired = true FROM claimed WHERE conversation_id = id
        )
        UPDATE conversations
        SET customer_email = CASE cardinality(addresses)
            WHEN 1 THEN addresses[1] ELSE 'several@chatwoot.invalid' END
        FROM claimed WHERE conversations.id = claimed.id;
    """)
