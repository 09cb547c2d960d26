"""Refunds words the reply to a withdrawal, so the broker takes no reply from approvals.

The relay sends its latest rows again at each start, and one that is refused would hold up the rest.
"""

from countersign_runtime.store.migrations import run_sql

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    run_sql("DELETE FROM outbox WHERE subject = 'reply.ready'")
