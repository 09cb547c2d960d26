"""What holds payouts back: an admin's pause and daily caps, and a restored backup."""

from dataclasses import dataclass
from datetime import datetime, time

from sqlalchemy import func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import now
from countersign_contracts.refunds import PayoutControlsChanged
from countersign_refunds.books.payout import Payout
from countersign_refunds.store import payouts, policies
from countersign_refunds.store.tables import payout_controls


@dataclass(frozen=True)
class Controls:
    paused: bool
    daily_caps: dict[str, int]
    restored: bool
    revision: int

    @property
    def stop(self) -> str | None:
        """Why nothing may go out, if nothing may."""
        if self.restored:
            return "A backup was restored. Payouts are held until they are reconciled."
        return "An admin has paused payouts." if self.paused else None


@dataclass(frozen=True)
class Hold:
    reason: str
    needs_person: bool = False


async def revise(db: AsyncConnection, event: PayoutControlsChanged) -> None:
    await db.execute(
        update(payout_controls)
        .where(payout_controls.c.revision < event.revision)
        .values(paused=event.paused, daily_caps=event.daily_caps, revision=event.revision)
    )


async def set_restored(db: AsyncConnection, restored: bool) -> None:
    await db.execute(update(payout_controls).values(restored=restored))


async def current(db: AsyncConnection) -> Controls:
    return Controls(*(await db.execute(select(payout_controls))).one())


async def held_steady(db: AsyncConnection) -> Controls:
    """No change can commit before this transaction does. Lock the order first: that may wait."""
    return Controls(*(await db.execute(select(payout_controls).with_for_update(read=True))).one())


async def hold_on(db: AsyncConnection, steady: Controls, payout: Payout) -> Hold | None:
    """Stays true until the transaction ends, whatever other replicas do."""
    if steady.stop:
        return Hold(steady.stop)
    cap = steady.daily_caps.get(payout.currency)
    if cap is None or not payout.amount_minor:
        return None
    if payout.amount_minor > cap:
        return Hold(f"It is more than the whole daily cap of {payout.money(cap)}.", True)
    await db.execute(select(func.pg_advisory_xact_lock(func.hashtext(f"cap {payout.currency}"))))
    zone = (await policies.current(db)).zone
    midnight = datetime.combine(now().astimezone(zone).date(), time.min, zone)
    if await payouts.released_minor(db, payout.currency, midnight) + payout.amount_minor > cap:
        return Hold(f"It would pass the daily cap of {payout.money(cap)}, and waits for room.")
    return None
