"""Finds an order by a part of its id or of its customer's address."""

from countersign_runtime.store.migrations import index_for_search

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    index_for_search("orders", "lookup_key", "customer_email")
