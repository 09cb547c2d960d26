"""Reads orders, each with every fact about its refunds."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Table, Text, any_, bindparam, func, select
from sqlalchemy.dialects.postgresql import ARRAY, aggregate_order_by
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_refunds.books import current
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.store import products
from countersign_refunds.store.tables import orders, outside_refunds, payouts, requests

ORDERS_IN_REACH = 200


def _rows_of(table: Table, *in_order: ColumnElement[Any]) -> ColumnElement[Any]:
    rows = func.jsonb_agg(aggregate_order_by(table.table_valued(), *in_order))
    return select(rows).where(table.c.order_id == orders.c.id).scalar_subquery()


PURCHASES = select(
    orders.c.document.label("order"),
    orders.c.disputed,
    orders.c.export_totals,
    _rows_of(requests, requests.c.asked_at, requests.c.position).label("requests"),
    _rows_of(payouts, payouts.c.position).label("payouts"),
    _rows_of(outside_refunds, outside_refunds.c.id).label("provider_refunds"),
)
_OF_CUSTOMER = (
    PURCHASES.where(orders.c.customer_email == bindparam("email"))
    .order_by(
        (orders.c.lookup_key == any_(bindparam("keys", type_=ARRAY(Text)))).desc(),
        orders.c.placed_at.desc(),
        orders.c.id,
    )
    .limit(ORDERS_IN_REACH)
)
_FIND = PURCHASES.where(orders.c.id == bindparam("id"))
_LOCK = select(orders.c.id).where(orders.c.id == bindparam("id")).with_for_update(key_share=True)


def from_row(row: Mapping[Any, Any]) -> Purchase:
    return Purchase.model_validate({name: fact for name, fact in row.items() if fact is not None})


async def of_customer(
    db: AsyncConnection, email: str, keys: Collection[str] = ()
) -> list[Purchase]:
    """Those with one of the lookup `keys`, then the newest."""
    rows = await db.execute(_OF_CUSTOMER, {"email": email, "keys": list(keys)})
    return [current.with_changes_made(from_row(row)) for row in rows.mappings()]


async def find(db: AsyncConnection, order_id: str) -> Purchase | None:
    row = (await db.execute(_FIND, {"id": order_id})).mappings().first()
    if row is None:
        return None
    [purchase] = await with_catalog(db, [current.with_changes_made(from_row(row))])
    return purchase


async def with_ids(db: AsyncConnection, ids: Sequence[str]) -> list[Purchase]:
    """In that order."""
    rows = await db.execute(PURCHASES.where(orders.c.id.in_(ids)))
    found = [current.with_changes_made(from_row(row)) for row in rows.mappings()]
    return sorted(found, key=lambda purchase: ids.index(purchase.order.id))


async def with_catalog(db: AsyncConnection, account: Sequence[Purchase]) -> list[Purchase]:
    """What an assessment needs, and a status does not."""
    sold = await products.of_orders(db, (purchase.order for purchase in account))
    return [current.with_catalog(purchase, sold) for purchase in account]


async def get(db: AsyncConnection, order_id: str) -> Purchase:
    """For an id from another of our tables: orders are never removed."""
    if purchase := await find(db, order_id):
        return purchase
    raise LookupError(f"there is no order {order_id}")


async def lock(db: AsyncConnection, order_id: str) -> Purchase | None:
    """Every change to what an order is owed or has been paid happens under this lock."""
    # Two statements: one that had waited for the lock would still see the requests of before.
    await db.execute(_LOCK, {"id": order_id})
    return await find(db, order_id)


async def lock_existing(db: AsyncConnection, order_id: str) -> Purchase:
    await db.execute(_LOCK, {"id": order_id})
    return await get(db, order_id)
