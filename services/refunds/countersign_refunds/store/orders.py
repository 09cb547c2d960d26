"""Adds and updates orders. What was refunded or cancelled here is in other tables, out of reach."""

from collections.abc import Sequence

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_refunds.rules.order import Order
from countersign_refunds.talk.references import lookup_key

_UPSERT = text("""
    INSERT INTO orders (id, lookup_key, customer_email, paid_minor, placed_at, document)
    SELECT document->>'id', lookup_key, document->>'customer_email', paid_minor,
           coalesce((document->>'placed_at')::timestamptz, now()), document
    FROM unnest(CAST(:keys AS text[]), CAST(:paid AS bigint[]), CAST(:documents AS jsonb[]))
        AS incoming (lookup_key, paid_minor, document)
    ON CONFLICT (id) DO UPDATE SET
        customer_email = excluded.customer_email,
        paid_minor = excluded.paid_minor,
        placed_at = coalesce((excluded.document->>'placed_at')::timestamptz, orders.placed_at),
        document = excluded.document
    WHERE orders.document <> excluded.document
""")


async def upsert(db: AsyncConnection, orders: Sequence[Order]) -> int:
    """Returns how many were new or different."""
    columns = {
        "keys": [lookup_key(order.id) for order in orders],
        "paid": [order.paid_minor for order in orders],
        "documents": [order.model_dump_json(exclude_defaults=True) for order in orders],
    }
    return (await db.execute(_UPSERT, columns)).rowcount
