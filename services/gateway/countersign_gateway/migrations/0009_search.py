"""Finds a customer who has no order by a part of their address."""

from countersign_runtime.store.migrations import index_for_search

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    index_for_search("conversations", "customer_email", "reply_to")
