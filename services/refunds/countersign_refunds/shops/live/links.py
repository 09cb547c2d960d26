"""Which stored orders are the shop's, and which of the shop's records could not be stored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, Text, any_, delete, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_refunds.shops.live.shop import LiveShop, Unreadable
from countersign_refunds.store.tables import orders, shop_left_out, shop_orders

Subject = Literal["products", "orders"]

LEFT_OUT_SHOWN = 10

_ADD = insert(shop_orders)
_SAVE = _ADD.on_conflict_do_update(index_elements=["order_id"], set_=dict(_ADD.excluded))


def key_of(shop: LiveShop) -> str:
    return f"{shop.name} {shop.address}"


@dataclass(frozen=True)
class Link:
    order_id: str
    shop_id: str
    read_at: datetime
    """When the read began that gave the stored order."""


class Links:
    def __init__(self, shop: LiveShop) -> None:
        self._shop = key_of(shop)

    async def of(
        self, db: AsyncConnection, order_ids: Collection[str], owner: str | None = None
    ) -> list[Link]:
        wanted = _among(shop_orders.c.order_id, order_ids)
        if owner is not None:
            same = orders.c.id == shop_orders.c.order_id
            wanted &= select(orders.c.id).where(same, orders.c.customer_email == owner).exists()
        return await self._matching(db, wanted)

    async def linked(self, db: AsyncConnection, order_ids: Collection[str]) -> set[str]:
        return {link.order_id for link in await self.of(db, order_ids)}

    async def to(self, db: AsyncConnection, shop_ids: Collection[str]) -> list[Link]:
        return await self._matching(db, _among(shop_orders.c.shop_id, shop_ids))

    async def save(self, db: AsyncConnection, links: Sequence[Link]) -> None:
        if links:
            await db.execute(_SAVE, [vars(link) | {"shop": self._shop} for link in links])

    async def count(self, db: AsyncConnection) -> int:
        return await db.scalar(select(func.count()).where(shop_orders.c.shop == self._shop)) or 0

    async def note_left_out(
        self,
        db: AsyncConnection,
        subject: Subject,
        read: Collection[str],
        unreadable: Sequence[Unreadable],
    ) -> None:
        """Forgets what was wrong before with those that have been `read` again."""
        row, scope = shop_left_out.c, {"shop": self._shop, "subject": subject}
        await db.execute(delete(shop_left_out).filter_by(**scope).where(_among(row.shop_id, read)))
        if unreadable:
            rows = [vars(each) | scope for each in unreadable]
            await db.execute(insert(shop_left_out).on_conflict_do_nothing(), rows)

    async def left_out(self, db: AsyncConnection) -> tuple[int, list[str]]:
        """How many, and why for the first few."""
        row = shop_left_out.c
        some = (
            select(func.count().over().label("in_all"), row.subject, row.shop_id, row.reason)
            .where(row.shop == self._shop)
            .order_by(row.subject, row.shop_id)
            .limit(LEFT_OUT_SHOWN)
        )
        found = (await db.execute(some)).all()
        reasons = [f"{r.subject.removesuffix('s')} {r.shop_id}: {r.reason}" for r in found]
        return found[0].in_all if found else 0, reasons

    async def _matching(self, db: AsyncConnection, wanted: ColumnElement[bool]) -> list[Link]:
        row = shop_orders.c
        query = select(row.order_id, row.shop_id, row.read_at).where(row.shop == self._shop, wanted)
        return [Link(*found) for found in await db.execute(query)]


def _among(column: ColumnElement[str], values: Collection[str]) -> ColumnElement[bool]:
    return column == any_(literal(list(values), ARRAY(Text)))
