"""What became of the money that was approved. Each approval's parts add up to its amount."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, case, cast, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.figures.team import IS_UNDER_WAY
from countersign_approvals.tables import approvals
from countersign_contracts.figures import Period
from countersign_contracts.refunds import ApprovalStatus, PayoutStatus
from countersign_contracts.requests import Method
from countersign_runtime.store.counting import day_of, page_of, within


class Part(StrEnum):
    APPROVED = "approved"
    SENT = "sent"
    STILL_TO_SEND = "still_to_send"
    LEFT_TO_THE_SHOP = "left_to_the_shop"
    HELD = "held"
    AWAITING_RETURN = "awaiting_return"
    ON_ITS_WAY = "on_its_way"
    NEVER_SENT = "never_sent"
    FAILED = "failed"
    SUPERSEDED = "superseded"
    NOT_RETURNED = "not_returned"
    OWED_FROM_EARLIER = "owed_from_earlier"


WHOLES = {
    Part.APPROVED: (Part.SENT, Part.STILL_TO_SEND, Part.NEVER_SENT),
    Part.STILL_TO_SEND: (Part.LEFT_TO_THE_SHOP, Part.HELD, Part.AWAITING_RETURN, Part.ON_ITS_WAY),
    Part.NEVER_SENT: (Part.FAILED, Part.SUPERSEDED, Part.NOT_RETURNED),
}

_A = approvals.c
_METHOD = func.coalesce(_A.terms["method"].astext, Method.ORIGINAL.value)
_payable = func.coalesce(_A.payout_minor, _A.approved_minor)
_stands = _A.status == ApprovalStatus.APPROVED
_is_split = (_A.by_hand_minor > 0) & (_A.by_hand_minor < _payable)


def _is(*statuses: PayoutStatus) -> ColumnElement[bool]:
    return _stands & _A.payout_status.in_(statuses)


_sent = case(
    (_is(PayoutStatus.SUCCEEDED), _payable),
    # The card's part goes first. If the bank sends that back, the shop's own part has still gone.
    (_is(PayoutStatus.TO_SEND) & _is_split, _payable - _A.by_hand_minor),
    (_is(PayoutStatus.FAILED) & _is_split & _A.reported_by.is_not(None), _A.by_hand_minor),
    else_=0,
)


def _unsent_if(holds: ColumnElement[bool]) -> ColumnElement[int]:
    return case((holds, _payable - _sent), else_=0)


_just_approved = _stands & _A.payout_status.is_(None)
_AMOUNTS: Mapping[Part, ColumnElement[int]] = {
    Part.APPROVED: _A.approved_minor,
    Part.SENT: _sent,
    Part.STILL_TO_SEND: _unsent_if(IS_UNDER_WAY),
    Part.LEFT_TO_THE_SHOP: _unsent_if(_is(PayoutStatus.TO_SEND)),
    Part.HELD: _unsent_if(_is(PayoutStatus.HELD)),
    Part.AWAITING_RETURN: _unsent_if(_is(PayoutStatus.AWAITING_RETURN)),
    Part.ON_ITS_WAY: _unsent_if(_just_approved | _is(PayoutStatus.SUBMITTED, PayoutStatus.PENDING)),
    Part.NEVER_SENT: _A.approved_minor - _sent - _unsent_if(IS_UNDER_WAY),
    Part.FAILED: _unsent_if(_is(PayoutStatus.FAILED)),
    Part.SUPERSEDED: _unsent_if(~_stands),
    Part.NOT_RETURNED: _A.approved_minor - _payable,
}


def _amount_and_rows(part: Part, period: Period) -> tuple[ColumnElement[int], ColumnElement[bool]]:
    if part is Part.OWED_FROM_EARLIER:
        return _AMOUNTS[Part.STILL_TO_SEND], IS_UNDER_WAY & (_A.decided_at < period.since)
    return _AMOUNTS[part], within(period, _A.decided_at)


def _sum(amount: ColumnElement[int]) -> ColumnElement[int]:
    return cast(func.sum(amount), BigInteger)


async def count(db: AsyncConnection, period: Period) -> list[dict[str, Any]]:
    """One account for each currency, and another for its store credit, by the day of approval."""
    keys = _A.currency, _METHOD.label("method"), day_of(period, _A.decided_at).label("day")
    query = select(*keys, *(_sum(amount).label(part) for part, amount in _AMOUNTS.items()))
    owed = _amount_and_rows(Part.OWED_FROM_EARLIER, period)[1]
    query = query.where(_A.approved_minor > 0, within(period, _A.decided_at) | owed)
    accounts: dict[tuple[str, str], dict[str, Any]] = {}
    for row in (await db.execute(query.group_by(*keys))).mappings():
        key = row["currency"], row["method"]
        account = accounts[key] = accounts.get(key) or _empty_account(*key, period)
        if row["day"] < 0:
            account["minor"][Part.OWED_FROM_EARLIER] = row[Part.STILL_TO_SEND]
            continue
        for part in _AMOUNTS:
            account["minor"][part] += row[part]
        account["daily"][row["day"]] = {part: row[part] for part in WHOLES[Part.APPROVED]}
    return [accounts[key] for key in sorted(accounts)]


def _empty_account(currency: str, method: str, period: Period) -> dict[str, Any]:
    daily = [dict.fromkeys(WHOLES[Part.APPROVED], 0) for _ in period.midnights[1:]]
    return {"currency": currency, "method": method, "minor": dict.fromkeys(Part, 0), "daily": daily}


async def listed(
    db: AsyncConnection, period: Period, currency: str, method: Method, part: Part, page: int
) -> dict[str, Any]:
    """The requests that add up to one figure, newest first."""
    amount, rows = _amount_and_rows(part, period)
    query = select(
        *_A["id", "order_id", "customer_email", "kind", "status", "payout_status"],
        *_A["approved_minor", "decided_by", "decided_at"],
        amount.label("minor"),
        cast(func.sum(amount).over(), BigInteger).label("total_minor"),
    ).where(rows, amount > 0, _A.currency == currency, _METHOD.in_([method]))
    return await page_of(db, query.order_by(_A.decided_at.desc(), _A.id), page)
