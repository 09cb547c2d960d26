"""How far the shop has been read. Replicas take turns, a page at a time."""

from datetime import datetime, timedelta
from typing import Any, get_args

from sqlalchemy import Update, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen
from countersign_refunds.shops.live.links import Subject, key_of
from countersign_refunds.shops.live.shop import LiveShop, Page
from countersign_refunds.store.tables import shop_cursors

# It only spares the shop a second reader. A page that outlasts it is still stored once.
LEASE = timedelta(seconds=20)

_ROW = shop_cursors.c


class Position(Frozen):
    subject: Subject
    cursor: str | None
    turn: int
    began_at: datetime | None
    """Of the pass that is under way, if one is."""
    caught_up_to: datetime | None
    """When the last finished pass began."""
    read: int
    remaining: int | None
    failure: str | None
    failed_at: datetime | None

    def has_reached(self, moment: datetime) -> bool:
        return self.caught_up_to is not None and self.caught_up_to >= moment


class Cursors:
    def __init__(self, shop: LiveShop) -> None:
        self._shop = key_of(shop)

    async def prepare(self, db: AsyncConnection) -> datetime:
        """Gives the time by the database's clock, which all replicas share."""
        rows = [{"shop": self._shop, "subject": subject} for subject in get_args(Subject)]
        await db.execute(insert(shop_cursors).values(rows).on_conflict_do_nothing())
        moment: datetime = (await db.execute(select(func.now()))).scalar_one()
        return moment

    async def positions(self, db: AsyncConnection) -> dict[Subject, Position]:
        rows = await db.execute(select(shop_cursors).where(_ROW.shop == self._shop))
        return {row["subject"]: Position.model_validate(row) for row in rows.mappings()}

    async def has_read_every_order(self, db: AsyncConnection) -> bool:
        """Once, at least. Until then, an order with no link may yet be the shop's."""
        orders = (await self.positions(db)).get("orders")
        return orders is not None and orders.caught_up_to is not None

    async def rewind(self, db: AsyncConnection) -> None:
        start = self._change().values(cursor=None, began_at=None, read=0, turn=_ROW.turn + 1)
        await db.execute(start.values(not_before=func.now()))

    async def claim(self, db: AsyncConnection, subject: Subject) -> Position | None:
        """None while another reads, or the shop has asked for a pause."""
        claimed = await db.execute(
            self._change()
            .where(_ROW.subject == subject, _ROW.not_before <= func.now())
            .values(
                not_before=func.now() + LEASE, began_at=func.coalesce(_ROW.began_at, func.now())
            )
            .returning(shop_cursors)
        )
        row = claimed.mappings().first()
        return Position.model_validate(row) if row else None

    async def advance(self, db: AsyncConnection, held: Position, page: Page[Any]) -> None:
        """Unless another has got there first."""
        change = self._change_from(held).values(
            cursor=page.cursor,
            turn=held.turn + 1,
            not_before=func.now(),
            read=held.read + len(page.items) if page.more else 0,
            remaining=page.remaining,
            failure=None,
            failed_at=None,
        )
        finished = change.values(began_at=None, caught_up_to=held.began_at)
        await db.execute(change if page.more else finished)

    async def pause(self, db: AsyncConnection, held: Position, seconds: float) -> None:
        until = func.now() + timedelta(seconds=seconds)
        await db.execute(self._change_from(held).values(not_before=until))

    async def fail(self, db: AsyncConnection, held: Position, why: str) -> None:
        now = func.now()
        await db.execute(self._change_from(held).values(failure=why, failed_at=now, not_before=now))

    def _change(self) -> Update:
        return update(shop_cursors).where(_ROW.shop == self._shop)

    def _change_from(self, held: Position) -> Update:
        return self._change().where(_ROW.subject == held.subject, _ROW.turn == held.turn)
