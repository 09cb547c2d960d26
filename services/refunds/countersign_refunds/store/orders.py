"""Adds and updates orders. What was refunded or cancelled here is in other tables, out of reach."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from pydantic_core import to_json
from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_refunds.rules.order import Order
from countersign_refunds.talk.references import lookup_key

BATCH = 500

_TAKE_TURN = text("SELECT pg_advisory_xact_lock(hashtext('orders.upsert'))")
# Unchanged and stale orders are dropped before the insert, which would lock them against refunds.
# An order that arrives without `updated_at` keeps the stored one, so stale pushes stay stale.
# An export's total is set against our payouts only when it changes: later ones are not in it.
_UPSERT = text("""
    INSERT INTO orders (id, lookup_key, customer_email, paid_minor, placed_at, document,
                        refunded_in_export_minor)
    SELECT merged->>'id', incoming.lookup_key, merged->>'customer_email', incoming.paid_minor,
           coalesce((merged->>'placed_at')::timestamptz, stored.placed_at, now()), merged,
           coalesce((merged->>'refunded_in_all_minor')::bigint, 0)
    FROM ROWS FROM (
        jsonb_to_recordset(CAST(:batch AS jsonb))
            AS (lookup_key text, paid_minor bigint, document jsonb)
    ) AS incoming
    LEFT JOIN LATERAL (
        SELECT placed_at, document FROM orders WHERE id = incoming.document->>'id' LIMIT 1
    ) AS stored ON true
    CROSS JOIN LATERAL (
        SELECT jsonb_strip_nulls(jsonb_build_object('updated_at', stored.document->'updated_at'))
            || incoming.document AS merged
    ) AS next
    WHERE stored.document IS DISTINCT FROM merged
      AND ((merged->>'updated_at')::timestamptz < (stored.document->>'updated_at')::timestamptz)
          IS NOT TRUE
    ON CONFLICT (id) DO UPDATE SET
        customer_email = excluded.customer_email,
        paid_minor = excluded.paid_minor,
        placed_at = excluded.placed_at,
        document = excluded.document,
        refunded_in_export_minor = CASE
            WHEN orders.document->'refunded_in_all_minor'
                = excluded.document->'refunded_in_all_minor'
            THEN orders.refunded_in_export_minor
            ELSE greatest(0, excluded.refunded_in_export_minor - (
                SELECT coalesce(sum(amount_minor), 0) FROM payouts
                WHERE order_id = orders.id AND status NOT IN ('held', 'failed')
            ))
        END
""")


class Prepared(NamedTuple):
    """An order ready to write, in far less memory than its model."""

    id: str
    json: bytes

    @classmethod
    def of(cls, order: Order) -> Self:
        columns = {"lookup_key": lookup_key(order.id), "paid_minor": order.paid_minor}
        return cls(
            order.id, to_json(columns | {"document": order.model_dump(exclude_defaults=True)})
        )


async def upsert(db: AsyncConnection, orders: Iterable[Prepared]) -> int:
    """Returns how many were new or different. Writers take turns, so two cannot deadlock."""
    by_id, changed = sorted(orders), 0
    await db.execute(_TAKE_TURN)
    for start in range(0, len(by_id), BATCH):
        batch = b",".join(order.json for order in by_id[start : start + BATCH]).decode()
        changed += (await db.execute(_UPSERT, {"batch": f"[{batch}]"})).rowcount
    return changed
