"""A chunk keeps the reranker's vector too, so that no question waits for it."""

from countersign_runtime.store.migrations import run_sql

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    run_sql("ALTER TABLE chunks ADD COLUMN reranker text, ADD COLUMN reranker_vector bytea")
