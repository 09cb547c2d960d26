"""Lets a ticket close when its cause has ended, and indexes the audit log for its filters."""

from countersign_runtime.store.migrations import run_sql

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    run_sql("""
        CREATE TABLE conditions (
            subject  text PRIMARY KEY,
            state    text NOT NULL,
            revision bigint NOT NULL,
            note     text NOT NULL
        );
        ALTER TABLE tickets ADD COLUMN condition jsonb;
        CREATE INDEX tickets_by_condition ON tickets ((condition->>'subject'));

        CREATE INDEX audit_by_actor ON audit_log (lower(actor), position);
        CREATE INDEX audit_by_action ON audit_log (action, position);
        CREATE INDEX audit_by_order ON audit_log (lower(details->>'order_id'));
        CREATE INDEX audit_by_time ON audit_log (at);
    """)
