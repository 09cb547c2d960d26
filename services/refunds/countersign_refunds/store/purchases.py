"""Reads orders with their requests, and records requests."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import Text, any_, bindparam, func, insert, literal_column, select, text, update
from sqlalchemy.dialects.postgresql import aggregate_order_by
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_refunds.rules.assessment import Assessment, Entitlement, verdict_of
from countersign_refunds.rules.purchase import Purchase, Request, RequestState, Units
from countersign_refunds.store.tables import assessments, orders, requests
from countersign_runtime.store.direct import Direct, as_sql
from countersign_runtime.store.write_behind import WriteBehind

ORDERS_IN_REACH = 200

_ITS_REQUESTS = (
    select(func.jsonb_agg(aggregate_order_by(requests.table_valued(), requests.c.asked_at)))
    .where(requests.c.order_id == orders.c.id)
    .scalar_subquery()
)
_PURCHASES = select(
    orders.c.document,
    orders.c.disputed,
    orders.c.refunded_in_export_minor,
    orders.c.refunded_at_provider_minor,
    _ITS_REQUESTS.label("requests"),
)
_SPACE = text("' '")
_KEYS = func.string_to_array(bindparam("keys", type_=Text), _SPACE)
_OF_CUSTOMER = (
    _PURCHASES.where(orders.c.customer_email == bindparam("email"))
    .order_by(
        (orders.c.lookup_key == any_(_KEYS)).desc(),
        orders.c.placed_at.desc(),
        orders.c.id,
    )
    .limit(literal_column(str(ORDERS_IN_REACH)))
)
_OF_CUSTOMER_SQL = as_sql(_OF_CUSTOMER)
_FIND = _PURCHASES.where(orders.c.id == bindparam("id"))
_FIND_SQL = as_sql(_FIND)
_LOCK = as_sql(
    select(orders.c.id).where(orders.c.id == bindparam("id")).with_for_update(key_share=True)
)
_MOVE = as_sql(
    update(requests)
    .where(
        requests.c.approval_id == bindparam("id"),
        requests.c.state == any_(func.string_to_array(bindparam("only_from", type_=Text), _SPACE)),
    )
    .values(
        state=bindparam("to"),
        approved_minor=func.coalesce(bindparam("approved"), requests.c.approved_minor),
    )
)


async def of_customer(
    db: AsyncConnection | Direct, email: str, keys: Collection[str] = ()
) -> list[Purchase]:
    """Those with one of the lookup `keys`, then the newest."""
    values = {"email": email, "keys": " ".join(keys)}
    if isinstance(db, Direct):
        return [_purchase(row) for row in await db.rows(_OF_CUSTOMER_SQL, values)]
    return [_purchase(row) for row in (await db.execute(_OF_CUSTOMER, values)).mappings()]


async def find(db: AsyncConnection, order_id: str) -> Purchase | None:
    row = (await db.execute(_FIND, {"id": order_id})).mappings().first()
    return _purchase(row) if row else None


async def lock(db: WriteBehind, order_id: str) -> Purchase | None:
    """Every change to what an order is owed or has been paid happens under this lock."""
    # Two statements: one that had waited for the lock would still see the requests of before.
    await db.rows(_LOCK, {"id": order_id})
    return next(map(_purchase, await db.rows(_FIND_SQL, {"id": order_id})), None)


async def lock_existing(db: WriteBehind, order_id: str) -> Purchase:
    """For an id from another of our tables: orders are never removed."""
    purchase = await lock(db, order_id)
    if purchase is None:
        raise LookupError(f"there is no order {order_id}")
    return purchase


async def record_assessment(
    db: AsyncConnection,
    turn_id: UUID,
    asked_at: datetime,
    purchase: Purchase,
    units: Units,
    assessment: Assessment,
) -> None:
    """Keeps all that the policy was given, so that another policy can be tried on it later."""
    await db.execute(
        insert(assessments).values(
            turn_id=turn_id,
            order_id=purchase.order.id,
            asked_at=asked_at,
            purchase=purchase.model_dump(mode="json", exclude_defaults=True),
            units=units,
            verdict=verdict_of(assessment),
            amount_minor=assessment.amount_minor if isinstance(assessment, Entitlement) else 0,
        )
    )


async def add_request(db: AsyncConnection, turn_id: UUID, request: Request) -> None:
    await db.execute(insert(requests).values(turn_id=turn_id, **request.model_dump()))


async def move_request(
    db: WriteBehind | Direct,
    approval_id: UUID,
    state: RequestState,
    *,
    only_from: Collection[RequestState],
    approved_minor: int | None = None,
) -> None:
    change = {"to": state.value, "approved": approved_minor}
    await db.rows(_MOVE, {"id": approval_id, "only_from": " ".join(only_from), **change})


async def conclude_request(db: WriteBehind, approval_id: UUID, state: RequestState) -> None:
    """Needs no condition: once it has a payout, only the holder of the order's lock moves it."""
    await db.later("update", requests, {"approval_id": approval_id, "state": state})


def _purchase(row: Mapping[Any, Any]) -> Purchase:
    return Purchase.model_validate(
        {**row, "order": row["document"], "requests": row["requests"] or ()}
    )
