"""Assesses what is asked of an order, and opens a request for it. Hold the order's lock."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from countersign_contracts.language import ENGLISH, spoken
from countersign_contracts.refunds import ApprovalRequested
from countersign_contracts.requests import Request
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.kinds.kind import Assessment, Entitlement
from countersign_refunds.kinds.registry import assess, assess_for_the_record
from countersign_refunds.policy.policy import Policy
from countersign_refunds.store import requests
from countersign_runtime.store.database import UnitOfWork


@dataclass(frozen=True)
class Origin:
    """Where a request comes from, and the id that its approval will have."""

    approval_id: UUID
    asked_at: datetime
    conversation_id: UUID | None = None
    turn_id: UUID | None = None
    requested_by: str | None = None
    request_note: str = ""
    replaces: UUID | None = None
    what_changed: str = ""
    goods_are_back: bool = False


async def open_request(
    work: UnitOfWork, policy: Policy, purchase: Purchase, asked: Request, origin: Origin
) -> tuple[Assessment, ApprovalRequested | None]:
    """Only an entitlement opens anything, but every assessment is recorded.

    The record and the event are in English. The assessment returned is in the language spoken.
    """
    id, order = origin.approval_id, purchase.order
    verdict = assess_for_the_record(policy, purchase, asked, origin.asked_at)
    await requests.record_assessment(work.db, id, origin.asked_at, purchase, asked, verdict)
    in_english = spoken() == ENGLISH
    as_spoken = verdict if in_english else assess(policy, purchase, asked, origin.asked_at)
    if not isinstance(verdict, Entitlement):
        return as_spoken, None
    if origin.goods_are_back:
        verdict = verdict.with_goods_back()
    # What was asked, then where it came from, then what the policy makes of it.
    facts = dict(asked.as_request()) | vars(origin) | vars(verdict)
    facts |= {"currency": order.currency, "policy_version": policy.version}
    facts["required_role"] = policy.required_role(purchase, verdict.amount_minor)
    request = OpenedRequest.model_validate(facts)
    await requests.add(work.db, id, request)
    event = ApprovalRequested(
        id=id,
        customer_email=order.customer_email,
        needs_second_person=policy.needs_second_person(purchase, request),
        awaits_return=verdict.grant.awaits_return,
        **facts,
    )
    work.emit(event)
    return as_spoken, event
