"""Approves several requests, each as a decision of its own."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from uuid import UUID

from pydantic import Field

from countersign_approvals.approvals import decisions
from countersign_approvals.approvals.approval import Approval
from countersign_approvals.approvals.decision import Decision
from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.signing import Signer
from countersign_approvals.staff.reviewers import Reviewer
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Strict
from countersign_contracts.money import Minor, format_money
from countersign_contracts.requests import Method

MOST_AT_ONCE = 50


class Seen(Strict):
    id: UUID
    amount_minor: Minor = Field(description="What the reviewer was shown. It is never lowered.")


@dataclass(frozen=True)
class Totals:
    """Minor units by currency."""

    money_back: Counter[str] = field(default_factory=Counter)
    store_credit: Counter[str] = field(default_factory=Counter)
    to_collect: Counter[str] = field(default_factory=Counter)


def totals_of(requests: Iterable[Approval]) -> Totals:
    totals = Totals()
    for request in requests:
        in_credit = request.terms.method is Method.STORE_CREDIT
        back = totals.store_credit if in_credit else totals.money_back
        back[request.currency] += request.amount_minor
        totals.to_collect[request.currency] += request.due_minor
    return Totals(+totals.money_back, +totals.store_credit, +totals.to_collect)


async def approve_as_seen(
    store: Store, signer: Signer, seen: Seen, reviewer: Reviewer, note: str | None
) -> Approval | Refusal:
    async with store.transaction() as work:
        # It needs no lock yet, because the database lets nobody change an approval's amount.
        found = await decisions.find(work.db, seen.id)
        if isinstance(found, Approval) and found.amount_minor != seen.amount_minor:
            amount = format_money(found.amount_minor, found.currency)
            return Refusal(Cause.NOT_ALLOWED, f"This request is for {amount}, not what was given.")
        whole = Decision(action="approve", note=note)
        return await decisions.decide(work, signer, seen.id, reviewer, whole)
