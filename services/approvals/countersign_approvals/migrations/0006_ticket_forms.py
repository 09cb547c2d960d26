"""A ticket keeps the forms that the agent filled in for staff."""

from countersign_runtime.store.migrations import run_sql

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    run_sql("ALTER TABLE tickets ADD COLUMN forms jsonb NOT NULL DEFAULT '[]'")
