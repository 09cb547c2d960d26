"""An admin's pause and daily caps, as approvals last announced them."""

from dataclasses import dataclass
from datetime import datetime, time

from sqlalchemy import func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import now
from countersign_contracts.refunds import PayoutControlsChanged
from countersign_refunds.payouts.payout import PAUSED, Payout
from countersign_refunds.store import payouts, policies
from countersign_refunds.store.tables import payout_controls
from countersign_runtime.store.direct import as_sql
from countersign_runtime.store.write_behind import WriteBehind

_HELD_STEADY = as_sql(select(payout_controls).with_for_update(read=True))


@dataclass(frozen=True)
class Controls:
    paused: bool
    daily_caps: dict[str, int]
    revision: int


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


async def held_steady(db: WriteBehind) -> Controls:
    """No change can commit before this transaction does. Lock the order first: that may wait."""
    [row] = await db.rows(_HELD_STEADY, {})
    return Controls(**row)


async def paused(db: AsyncConnection) -> bool:
    return bool(await db.scalar(select(payout_controls.c.paused)))


async def hold_on(db: WriteBehind, steady: Controls, payout: Payout) -> Hold | None:
    """Stays true until the transaction ends, whatever other replicas do."""
    if steady.paused:
        return Hold(PAUSED)
    cap = steady.daily_caps.get(payout.currency)
    if cap is None:
        return None
    if payout.amount_minor > cap:
        return Hold(f"It is more than the whole daily cap of {payout.money(cap)}.", True)
    await db.execute(select(func.pg_advisory_xact_lock(func.hashtext(f"cap {payout.currency}"))))
    zone = (await policies.current(db)).zone
    midnight = datetime.combine(now().astimezone(zone).date(), time.min, zone)
    if await payouts.released_minor(db, payout.currency, midnight) + payout.amount_minor > cap:
        return Hold(f"It would pass the daily cap of {payout.money(cap)}, and waits for room.")
    return None
