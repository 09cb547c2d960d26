"""Reads requests back, with what each would bring, before any is opened."""

from collections.abc import Sequence

from countersign_contracts.conversation import Choice, Outcome, Reply
from countersign_contracts.language import _
from countersign_contracts.requests import Request
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.dialogue import replies, wording
from countersign_refunds.kinds.kind import Entitlement
from countersign_refunds.orders.phrases import PROBLEMS
from countersign_refunds.understanding.agenda import yes_and_no

Proposed = tuple[Request, Entitlement]


def read_back(proposed: Sequence[Proposed], withdrawn: Sequence[OpenedRequest]) -> Reply:
    rows = [_("withdraw this: {request}").format(request=each.described) for each in withdrawn]
    rows += [_with_its_reason(request, entitlement) for request, entitlement in proposed]
    notes = " ".join(dict.fromkeys(filter(None, (each.explanation for _r, each in proposed))))
    if len(rows) > 1:
        text = f"{_('Shall I ask our team to do all of this?')}\n{wording.numbered(rows)}\n{notes}"
    elif withdrawn:
        text = _("Shall I withdraw this: {request}?").format(request=withdrawn[0].described)
    else:
        text = f"{_('Shall I ask our team to {summary}?').format(summary=rows[0])} {notes}"
    return _asking(Outcome.NEEDS_CONFIRMATION, text.strip(), proposed)


def quote(proposed: Sequence[Proposed], currencies: Sequence[str]) -> Reply:
    sentences = [
        wording.quote(entitlement, request.order_id, currency)
        for (request, entitlement), currency in zip(proposed, currencies, strict=True)
    ]
    text = " ".join([*sentences, _("I haven't requested anything. Shall I?")])
    return _asking(Outcome.REFUND_QUOTE, text, proposed)


def _with_its_reason(request: Request, entitlement: Entitlement) -> str:
    problem = f" ({_(PROBLEMS[request.reason])})" if request.reason in PROBLEMS else ""
    return f"{entitlement.summary}{problem}"


def _asking(outcome: Outcome, text: str, proposed: Sequence[Proposed]) -> Reply:
    return Reply(
        outcome=outcome,
        text=text,
        requests=tuple(replies.shown(entitlement, asked, None) for asked, entitlement in proposed),
        choices=tuple(Choice(label=label) for label in yes_and_no()),
    )
