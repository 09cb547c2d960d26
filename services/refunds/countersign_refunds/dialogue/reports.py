"""Says where orders and their requests stand."""

from collections.abc import Sequence

from countersign_contracts.conversation import Outcome, Reply
from countersign_contracts.language import _
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.dialogue import wording
from countersign_refunds.orders.phrases import listed
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.agenda import Agenda

LISTED_ORDERS = 10
LISTED_REQUESTS = 3


def of_orders(order_ids: Sequence[str], account: Account) -> Reply:
    found = [account.purchases[id] for id in order_ids]
    rows = [wording.status(purchase, account.policy) for purchase in found]
    if len(found) > 1:
        lines = [_("Here is what I found:"), wording.numbered(rows)]
        if len(found) == LISTED_ORDERS < len(account.purchases):
            lines.append(_("For an older one, tell me its reference."))
        return _about([], found, Outcome.ORDER_STATUS, "\n".join(lines))
    [purchase] = found
    standing = [r for r in purchase.known_to_the_customer if r in purchase.standing]
    rows += [wording.request_status(r, purchase) for r in standing[-LISTED_REQUESTS:]]
    return _about([], found, Outcome.ORDER_STATUS, " ".join(rows))


def of_requests(order_ids: Sequence[str], account: Account, lead: str = "") -> Reply:
    """Of those orders, or with none, of the whole account."""
    named = [account.purchases[id] for id in order_ids]
    among = named or account.purchases.values()
    found = [p for p in among if p.known_to_the_customer or p.elsewhere.total_minor]
    found = found[:LISTED_ORDERS]
    sentences = [
        wording.request_status(request, purchase)
        for purchase in found
        for request in purchase.known_to_the_customer[-LISTED_REQUESTS:]
    ] + [wording.returned_elsewhere(p) for p in found if p.elsewhere.total_minor]
    if not sentences and named:
        sentences = [
            _("No refund has been requested for {orders}.").format(orders=listed(order_ids))
        ]
    text = "\n".join(filter(None, [lead, *sentences]))
    text = text or _("No refund has been requested for your account.")
    return _about(found, found or named, Outcome.REFUND_STATUS, text)


def _about(
    with_requests: Sequence[Purchase], orders: Sequence[Purchase], outcome: Outcome, text: str
) -> Reply:
    waiting = [request.approval_id for each in with_requests for request in each.undecided]
    ids = tuple(purchase.order.id for purchase in orders)
    # Of several, none is the one that a "never mind" means.
    agenda = Agenda(order_ids=ids, discussed=tuple(waiting) if len(waiting) == 1 else ())
    return Reply(outcome=outcome, text=text, focus=agenda.focus())
