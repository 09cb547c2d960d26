"""Demo mode only. Each visitor is a copy of a customer, with orders that nobody has touched."""

from datetime import datetime, timedelta
from itertools import count

from fastapi import APIRouter
from pydantic import BaseModel
from sqlalchemy import exists, func, select

from countersign_contracts.base import Email, now
from countersign_refunds.orders.order import Order
from countersign_refunds.store import orders, purchases, tables
from countersign_runtime.store.database import Database

_DATES = ("placed_at", "shipped_at", "delivered_at", "renews_at", "ends_at")
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_TAKE_TURN = select(func.pg_advisory_xact_lock(func.hashtext("demo.copy")))
_CUSTOMERS = select(func.count(tables.orders.c.customer_email.distinct()))


class Original(BaseModel):
    email: Email


class Copy(BaseModel):
    email: str
    order_ids: dict[str, str]
    """The new id of each original order."""


def numbered_copy(email: str, originals: list[Order], number: int) -> Copy:
    """Copy 7 of maya@example.com is maya+7@example.com, and her BK-1042 becomes BK-71042."""

    def new_id(id: str) -> str:
        prefix = id.rstrip("0123456789")
        return f"{prefix}{number}{id.removeprefix(prefix)}"

    return Copy(
        email=email.replace("@", f"+{number}@"),
        order_ids={order.id: new_id(order.id) for order in originals},
    )


def copied(order: Order, copy: Copy, moment: datetime) -> Order:
    """Its dates stand as far from `moment` as they stood from the order's `updated_at`."""
    then = order.updated_at or moment
    age = (moment - then) // _HOUR * _HOUR
    dates = {name: date + age for name in _DATES if (date := getattr(order, name))}
    if order.starts_at:
        dates["starts_at"] = _rebooked(order.starts_at, then, then + age)
    # Without references, a copy can never be refunded from the original's charge.
    payments = order.payments and tuple(
        payment.model_copy(update={"reference": None}) for payment in order.payments
    )
    changes = {"id": copy.order_ids[order.id], "customer_email": copy.email, "payments": payments}
    return order.model_copy(update=dates | changes)


def _rebooked(starts_at: datetime, then: datetime, moment: datetime) -> datetime:
    """Keeps the time of day, and the whole days of notice, on which the demo's tiers turn."""
    days, rest = (starts_at - then) // _DAY, (starts_at - moment) % _DAY
    # With less to spare, it would slip into the next tier while the visitor looks on.
    return moment + days * _DAY + max(rest, 2 * _HOUR)


def demo_routes(database: Database) -> APIRouter:
    router = APIRouter(prefix="/demo")

    @router.post("/customer-copy")
    async def copy_customer(original: Original) -> Copy:
        async with database.transaction() as work:
            db, stored = work.db, tables.orders.c
            await db.execute(_TAKE_TURN)
            originals = [each.order for each in await purchases.of_customer(db, original.email)]
            for number in count(await db.scalar(_CUSTOMERS) or 1):
                copy = numbered_copy(original.email, originals, number)
                taken = stored.id.in_(copy.order_ids.values()) | (
                    stored.customer_email == copy.email
                )
                if not await db.scalar(select(exists().where(taken))):
                    break
            await orders.upsert(db, [orders.Prepared.of(copied(o, copy, now())) for o in originals])
        return copy

    return router
