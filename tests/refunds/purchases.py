"""Orders and their requests as plain values, for the tests that need no server."""

from uuid import uuid4

from countersign_contracts.base import now
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.orders.importing.record import OrderRecord
from countersign_refunds.policy.policy import parse_policy
from tests.support.shop import POLICY

USUAL_POLICY = parse_policy(POLICY)


def purchase(record):
    return Purchase(order=OrderRecord.model_validate(record).to_order())


def with_request(before, entitlement, state="paid", **fields):
    request = OpenedRequest(
        **{"approval_id": uuid4(), "conversation_id": uuid4(), "asked_at": now()} | fields,
        turn_id=uuid4(),
        order_id=before.order.id,
        currency=before.order.currency,
        amount_minor=entitlement.amount_minor,
        policy_version="test",
        state=state,
        grant=entitlement.grant,
        terms=entitlement.terms,
    )
    return before.changed(requests=(*before.requests, request))
