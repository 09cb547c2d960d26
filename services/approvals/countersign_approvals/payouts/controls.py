"""The admin's brakes on payouts. They are recorded here, and refunds obeys them."""

from pydantic import Field, StrictBool
from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.tables import payout_controls
from countersign_approvals.unit_of_work import Work
from countersign_contracts.base import Frozen, Strict, Text
from countersign_contracts.money import Currency, PositiveMinor
from countersign_contracts.refunds import PayoutControlsChanged

_READ = select(payout_controls)
_LOCK = _READ.with_for_update()
_REVISION = select(payout_controls.c.revision).with_for_update(read=True)


class Controls(Frozen):
    paused: bool
    daily_caps: dict[str, int]
    revision: int


class ControlsChange(Strict):
    paused: StrictBool | None = None
    daily_caps: dict[Currency, PositiveMinor | None] = Field(
        {}, description="Minor units; null lifts one."
    )
    note: Text = Field("", max_length=2000)


async def current(db: AsyncConnection, *, lock: bool = False) -> Controls:
    row = (await db.execute(_LOCK if lock else _READ)).mappings().one()
    return Controls.model_validate(row)


async def steady_revision(work: Work) -> int:
    """No change can commit before this transaction does."""
    return int((await work.db.execute(_REVISION)).scalar_one())


async def change(work: Work, wanted: ControlsChange, *, by: str) -> Controls:
    before = await current(work.db, lock=True)
    caps = before.daily_caps | wanted.daily_caps
    after = Controls(
        paused=before.paused if wanted.paused is None else wanted.paused,
        daily_caps={currency: cap for currency, cap in caps.items() if cap},
        revision=before.revision + 1,
    )
    await work.db.execute(update(payout_controls), after.model_dump())
    work.emit(PayoutControlsChanged(**after.model_dump()))
    details = after.model_dump(exclude={"revision"})
    await work.record(by, "payouts.controls_changed", "payouts", wanted.note, **details)
    return after
