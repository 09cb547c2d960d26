"""Guests' one-time codes, and what is counted against their limits."""

from countersign_runtime.store.migrations import run_sql

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    run_sql("""
        ALTER TABLE turns ADD COLUMN network text;

        CREATE TABLE guest_codes (
            guest      text PRIMARY KEY,
            id         uuid NOT NULL,
            address    text NOT NULL,
            digest     text,
            tries      integer NOT NULL,
            expires_at timestamptz NOT NULL
        );

        CREATE TABLE quota_counts (
            quota   text,
            subject text,
            used    bigint NOT NULL,
            ends_at timestamptz NOT NULL,
            PRIMARY KEY (quota, subject)
        );
    """)
