"""Adds and updates orders. What was refunded or cancelled here is in other tables, out of reach."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple, Self

from pydantic_core import to_json
from sqlalchemy import Text, bindparam, cast, column, func, select, text, update
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import now
from countersign_refunds.books.revision import revised
from countersign_refunds.orders.order import Order
from countersign_refunds.orders.references import lookup_key
from countersign_refunds.store import purchases
from countersign_refunds.store.tables import orders

BATCH = 250

_TAKE_TURN = select(func.pg_advisory_xact_lock(func.hashtext("orders.upsert")))
_INCOMING = (
    func.jsonb_to_recordset(cast(bindparam("batch", type_=Text), JSONB))
    .table_valued(column("document", JSONB))
    .render_derived(name="incoming", with_types=True)
)
_SAME_ID = orders.c.id == _INCOMING.c.document["id"].astext
_DIFFERS = _SAME_ID & (orders.c.document != _INCOMING.c.document)
_LOCK_THOSE_THAT_DIFFER = (
    select(orders.c.id, orders.c.described_at, _INCOMING.c.document)
    .join_from(_INCOMING, orders, _DIFFERS)
    .with_for_update(of=orders, key_share=True)
)
# Stored orders are dropped before the insert, which would otherwise wait for their locks.
_ADD_THE_NEW = text("""
    INSERT INTO orders (id, lookup_key, customer_email, paid_minor, placed_at, described_at,
                        document, export_totals)
    SELECT document->>'id', lookup_key, document->>'customer_email', paid_minor,
           coalesce((document->>'placed_at')::timestamptz, now()),
           coalesce((document->>'updated_at')::timestamptz, now()), document,
           CASE WHEN document ? 'refunded_in_all_minor' THEN jsonb_build_array(jsonb_build_object(
               'total_minor', document->'refunded_in_all_minor', 'seen_at', now()
           )) ELSE '[]' END
    FROM jsonb_to_recordset(CAST(:batch AS jsonb))
        AS incoming (lookup_key text, paid_minor bigint, document jsonb)
    WHERE (SELECT id FROM orders WHERE id = incoming.document->>'id') IS NULL
""")
_REVISE = update(orders).where(orders.c.id == bindparam("order_id"))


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


class Written(NamedTuple):
    added: int
    revised: list[str]
    """Their locks are held until the commit."""


async def take_turn(db: AsyncConnection) -> None:
    """Writers take turns, so two cannot deadlock."""
    await db.execute(_TAKE_TURN)


async def as_stored(db: AsyncConnection, ids: Collection[str]) -> list[Order]:
    documents = await db.scalars(select(orders.c.document).where(orders.c.id.in_(ids)))
    return list(map(Order.model_validate, documents))


async def upsert(
    db: AsyncConnection, incoming: Iterable[Prepared], *, first_hand: bool = False
) -> Written:
    """What the shop says `first_hand` is no old file, so it can take back a refund or dispatch."""
    by_id, added, changed = sorted(incoming), 0, list[str]()
    await take_turn(db)
    for start in range(0, len(by_id), BATCH):
        batch = b",".join(order.json for order in by_id[start : start + BATCH]).decode()
        differing = await db.execute(_LOCK_THOSE_THAT_DIFFER, {"batch": f"[{batch}]"})
        dated = [(at, Order(**fields)) for _, at, fields in differing]
        changed += await _revise(db, dated, first_hand=first_hand)
        added += (await db.execute(_ADD_THE_NEW, {"batch": f"[{batch}]"})).rowcount
    return Written(added, changed)


async def _revise(
    db: AsyncConnection, differing: Sequence[tuple[datetime, Order]], *, first_hand: bool
) -> list[str]:
    if not differing:
        return []
    found = await db.execute(
        purchases.PURCHASES.where(orders.c.id.in_(order.id for _, order in differing))
    )
    stored = {purchase.order.id: purchase for purchase in map(purchases.from_row, found.mappings())}
    changes = []
    for described_at, incoming in differing:
        before = stored[incoming.id]
        after = revised(before, described_at, incoming, now(), first_hand=first_hand)
        if after.order != before.order:
            changes.append((described_at, incoming, after))
    rows = [
        {
            "order_id": incoming.id,
            "customer_email": after.order.customer_email,
            "paid_minor": after.order.paid_minor,
            "described_at": max(described_at, incoming.updated_at or now()),
            "placed": after.order.placed_at,
            "document": after.order.model_dump(mode="json", exclude_defaults=True),
            "export_totals": [total.model_dump(mode="json") for total in after.export_totals],
        }
        for described_at, incoming, after in changes
    ]
    if rows:
        placed_at = func.coalesce(
            bindparam("placed", type_=orders.c.placed_at.type), orders.c.placed_at
        )
        await db.execute(_REVISE.values(placed_at=placed_at), rows)
    return [incoming.id for _, incoming, _ in changes]
