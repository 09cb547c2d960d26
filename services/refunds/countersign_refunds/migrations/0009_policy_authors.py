"""A policy keeps who set it, why, and what it changed. A replay can start from the newest."""

from countersign_runtime.store.migrations import run_sql

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    run_sql("""
        ALTER TABLE policies
            ADD COLUMN set_by  text,
            ADD COLUMN note    text NOT NULL DEFAULT '',
            ADD COLUMN changes text[];
        CREATE INDEX assessments_by_time ON assessments (asked_at);
    """)
