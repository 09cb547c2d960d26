"""Reads requests back, with what each would bring, before any is opened."""

from collections.abc import Sequence
from typing import NamedTuple

from countersign_contracts.conversation import Choice, Outcome, Reply
from countersign_contracts.language import _
from countersign_contracts.requests import Request
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.dialogue import replies, wording
from countersign_refunds.kinds.kind import Entitlement
from countersign_refunds.orders.order import Order
from countersign_refunds.orders.phrases import PROBLEMS
from countersign_refunds.understanding.agenda import yes_and_no


class Proposal(NamedTuple):
    request: Request
    entitlement: Entitlement
    order: Order

    @property
    def summary(self) -> str:
        problem = PROBLEMS.get(self.request.reason)
        summary = wording.summary(self.entitlement, self.order)
        return f"{summary} ({_(problem)})" if problem else summary


def read_back(proposals: Sequence[Proposal], withdrawn: Sequence[OpenedRequest]) -> Reply:
    rows = [
        _("withdraw your {request}").format(request=wording.described(each)) for each in withdrawn
    ]
    rows += [proposal.summary for proposal in proposals]
    notes = wording.sentences(*dict.fromkeys(each.entitlement.explanation for each in proposals))
    if len(rows) > 1:
        text = "\n".join(
            [_("Shall I ask our team to do all of this?"), wording.numbered(rows), notes]
        )
    elif withdrawn:
        text = _("Your {request} is still waiting. Shall I withdraw it?").format(
            request=wording.described(withdrawn[0])
        )
    else:
        text = wording.sentences(
            _("Shall I ask our team to {summary}?").format(summary=rows[0]), notes
        )
    return _asking(Outcome.NEEDS_CONFIRMATION, text.strip(), proposals)


def quote(proposals: Sequence[Proposal]) -> Reply:
    quotes = (wording.quote(each.entitlement, each.order) for each in proposals)
    text = wording.sentences(*quotes, _("I haven't requested anything. Shall I?"))
    return _asking(Outcome.REFUND_QUOTE, text, proposals)


def _asking(outcome: Outcome, text: str, proposals: Sequence[Proposal]) -> Reply:
    return Reply(
        outcome=outcome,
        text=text,
        requests=tuple(replies.shown(each.entitlement, each.request, None) for each in proposals),
        choices=tuple(Choice(label=label) for label in yes_and_no()),
    )
