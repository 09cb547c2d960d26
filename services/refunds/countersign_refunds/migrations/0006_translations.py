"""A request keeps what its customer will be told of it in each language."""

from countersign_runtime.store.migrations import run_sql

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    run_sql("ALTER TABLE requests ADD COLUMN translations jsonb NOT NULL DEFAULT '{}'")
