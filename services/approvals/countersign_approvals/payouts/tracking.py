"""Follows each approval's payout, and records what becomes of money that the shop sends itself."""

from typing import Self
from uuid import UUID

from pydantic import AwareDatetime, Field, StrictBool
from sqlalchemy import func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.tables import approvals
from countersign_approvals.tickets import conditions
from countersign_approvals.unit_of_work import REFUNDS_SERVICE, Work
from countersign_contracts.base import Frozen, Strict, Text, derived_id
from countersign_contracts.money import format_money
from countersign_contracts.refunds import GoodsReceived, PayoutReported, PayoutStatus, RefundSettled
from countersign_contracts.requests import LineTerms
from countersign_contracts.team import Condition, ConditionChanged

_ROW = approvals.c
PAYOUTS = (
    select(
        *(_ROW.id, _ROW.id.label("approval_id"), _ROW.position, _ROW.conversation_id),
        *(_ROW.order_id, _ROW.customer_email, _ROW.currency, _ROW.by_hand_minor),
        *(_ROW.decided_by, _ROW.decided_at, _ROW.reported_by, _ROW.reported_at),
        *(_ROW.kind, _ROW.received_by),
        _ROW.payout_summary.label("summary"),
        _ROW.payout_minor.label("amount_minor"),
        _ROW.payout_status.label("status"),
        _ROW.payout_detail.label("detail"),
        _ROW.sent_reference.label("reference"),
    )
    .where(_ROW.payout_status.is_not(None), _ROW.approved_minor.is_not(None))
    .subquery("payouts")
)


class Payout(Frozen):
    id: UUID
    approval_id: UUID
    status: PayoutStatus
    detail: str
    conversation_id: UUID | None
    kind: str
    summary: str
    order_id: str
    customer_email: str
    currency: str
    amount_minor: int
    by_hand_minor: int = Field(description="The part that the shop sends itself.")
    decided_by: str
    decided_at: AwareDatetime
    received_by: str | None
    reported_by: str | None = Field(description="Who marked it as sent, or called it off.")
    reported_at: AwareDatetime | None
    reference: str | None
    warnings: list[str] = Field([], description="To weigh before sending it.")
    may_be_in_shop_records: bool = False

    def changed(self, **fields: object) -> Self:
        return self.model_copy(update=fields)


class Sent(Strict):
    reference: Text | None = Field(
        None, max_length=200, description="The refund's id in the shop's records, or the bank's."
    )
    in_shop_records: StrictBool | None = Field(
        None, description="Whether the refund that the shop's export already shows is this one."
    )


class CalledOff(Strict):
    note: Text = Field(max_length=2000, pattern=r"\S")


async def count_to_send(db: AsyncConnection) -> int:
    return await db.scalar(select(func.count()).where(_ROW.payout_status == "to_send")) or 0


async def note_progress(event: RefundSettled, work: Work) -> None:
    await work.db.execute(
        update(approvals)
        .where(_ROW.id == event.approval_id, _ROW.payout_revision < event.revision)
        .values(
            payout_status=event.status,
            payout_detail=event.detail,
            payout_revision=event.revision,
            payout_minor=event.amount_minor,
            payout_summary=event.summary,
            by_hand_minor=func.coalesce(event.by_hand_minor or None, _ROW.by_hand_minor),
        )
    )
    if event.status is PayoutStatus.TO_SEND:
        amount = format_money(event.by_hand_minor, event.currency)
        task = f"Send {amount}" if event.is_refund else f"Do the {event.kind.replace('_', ' ')}"
        await work.alert("refunds", event.approval_id, f"{task} for {event.order_id}")
    state = Condition.of_payout(event.approval_id, event.status, event.revision)
    news = f"The payout's status has become “{event.status.replace('_', ' ')}”. {event.detail}"
    await conditions.note_change(ConditionChanged(condition=state, note=news.strip()), work)
    await work.record(
        REFUNDS_SERVICE,
        f"payout.{event.status}",
        event.approval_id,
        event.detail,
        **event.model_dump(include={"order_id", "currency", "amount_minor"}),
    )


async def mark_sent(work: Work, id: UUID, sent: Sent, *, by: str) -> Payout | Refusal:
    payout = await _lock_unsent(work, id)
    if isinstance(payout, Refusal):
        return payout
    reference = (sent.reference or "").strip() or None
    done = payout.changed(status=PayoutStatus.SUCCEEDED, reference=reference)
    return await _report(work, done, by, in_shop_records=sent.in_shop_records)


async def call_off(work: Work, id: UUID, why: CalledOff, *, by: str) -> Payout | Refusal:
    payout = await _lock_unsent(work, id)
    if isinstance(payout, Refusal):
        return payout
    if payout.by_hand_minor < payout.amount_minor:
        return Refusal(Cause.ALREADY_SETTLED, "Part of this refund has already gone to the card.")
    return await _report(work, payout.changed(status=PayoutStatus.FAILED), by, note=why.note)


async def mark_received(
    work: Work, id: UUID, lines: tuple[LineTerms, ...], *, by: str
) -> Payout | Refusal:
    payout = await _lock(work, id)
    if isinstance(payout, Refusal):
        return payout
    if payout.received_by:
        text = f"{payout.received_by} has marked it as received. For other goods, start a request."
        return Refusal(Cause.ALREADY_SETTLED, text)
    if payout.status is not PayoutStatus.AWAITING_RETURN:
        return Refusal(Cause.ALREADY_SETTLED, "This payout is not waiting for any goods.")
    await work.db.execute(update(approvals).where(_ROW.id == id).values(received_by=by))
    work.emit(
        GoodsReceived(
            id=derived_id(id, "received"), approval_id=id, order_id=payout.order_id, lines=lines
        )
    )
    only = [line.model_dump() for line in lines]
    await work.record(by, "return.received", id, order_id=payout.order_id, only=only)
    return payout.changed(received_by=by)


async def _lock(work: Work, id: UUID) -> Payout | Refusal:
    if not await work.db.scalar(select(_ROW.id).where(_ROW.id == id).with_for_update()):
        return Refusal(Cause.NOT_FOUND, "There is no approval with that id.")
    row = (await work.db.execute(select(PAYOUTS).where(PAYOUTS.c.id == id))).mappings().first()
    if row is None:
        return Refusal(Cause.ALREADY_SETTLED, "This approval has no payout.")
    return Payout.model_validate(row)


async def _lock_unsent(work: Work, id: UUID) -> Payout | Refusal:
    payout = await _lock(work, id)
    if isinstance(payout, Refusal):
        return payout
    if payout.reported_by:
        return Refusal(Cause.ALREADY_SETTLED, f"{payout.reported_by} has already dealt with this.")
    if payout.status is not PayoutStatus.TO_SEND:
        return Refusal(Cause.ALREADY_SETTLED, f"This payout is not to send: it is {payout.status}.")
    return payout


async def _report(
    work: Work, payout: Payout, by: str, *, in_shop_records: bool | None = None, note: str = ""
) -> Payout:
    report = PayoutReported(
        id=derived_id(payout.id, "reported"),
        approval_id=payout.id,
        order_id=payout.order_id,
        sent=payout.status is PayoutStatus.SUCCEEDED,
        reference=payout.reference,
        in_shop_records=in_shop_records,
        note=note,
    )
    reported = {"reported_by": by, "reported_at": report.occurred_at}
    await work.db.execute(
        update(approvals)
        .where(_ROW.id == payout.id)
        .values(payout_status=payout.status, sent_reference=payout.reference, **reported)
    )
    work.emit(report)
    details = payout.model_dump(include={"order_id", "currency", "by_hand_minor", "reference"})
    action = "payout.marked_sent" if report.sent else "payout.called_off"
    await work.record(by, action, payout.id, note, in_shop_records=in_shop_records, **details)
    return payout.changed(**reported)
