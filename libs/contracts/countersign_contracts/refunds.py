"""A request's journey: requested, decided by a person, commanded, settled."""

import json
from enum import StrEnum
from typing import Any, Literal
from uuid import UUID

from countersign_contracts.base import Event, Frozen
from countersign_contracts.conversation import Turn
from countersign_contracts.language import _, spoken
from countersign_contracts.money import Currency, Minor, format_money
from countersign_contracts.requests import LineTerms, Method, Request


class Role(StrEnum):
    REVIEWER = "reviewer"
    LEAD = "lead"
    ADMIN = "admin"

    def covers(self, required: "Role") -> bool:
        ranks = list(Role)
        return ranks.index(self) >= ranks.index(required)


class ApprovalStatus(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"


class PayoutStatus(StrEnum):
    AWAITING_RETURN = "awaiting_return"
    HELD = "held"
    SUBMITTED = "submitted"
    PENDING = "pending"
    TO_SEND = "to_send"
    SUCCEEDED = "succeeded"
    FAILED = "failed"


class BreakdownLine(Frozen):
    """One row of the sum that gives the policy amount. A deduction is negative."""

    label: str
    amount_minor: int
    quantity: int | None = None
    note: str = ""


class Wording(Frozen):
    """A request's `summary` and `instructions` in one language."""

    summary: str
    instructions: str = ""


Translations = dict[str, Wording]
"""By language. The English, which staff read, is in the fields that these translate."""


def amount_back(minor: int, currency: str, method: Method | None) -> str:
    amount = format_money(minor, currency)
    if method is Method.STORE_CREDIT:
        return _("{amount} in store credit").format(amount=amount)
    return amount


class PricedRequest(Request):
    currency: Currency
    amount_minor: Minor
    """What goes back to the customer."""
    due_minor: Minor = 0
    """What the customer would owe. The shop collects it."""
    summary: str = ""
    """What is to be done, in words that follow "the request to"."""
    translations: Translations = {}

    @property
    def spoken_summary(self) -> str:
        return (self.translations.get(spoken()) or self).summary

    @property
    def described(self) -> str:
        """For a sentence: "the refund of $40.00 for A-1", in the language being spoken."""
        if not self.is_refund:
            # Translators: this and "refund of…" fill the gap {request}. Each has no article.
            return _("request to {summary}").format(summary=self.spoken_summary)
        amount = amount_back(self.amount_minor, self.currency, self.terms.method)
        return _("refund of {amount} for {order}").format(amount=amount, order=self.order_id)


class RequestEvent(Event, PricedRequest):
    approval_id: UUID
    conversation_id: UUID | None = None


class ApprovalRequested(RequestEvent):
    """The policy allows it, and what it takes is reserved until a person decides."""

    turn_id: UUID | None = None
    customer_email: str
    rule: str
    breakdown: tuple[BreakdownLine, ...]
    policy_version: str
    required_role: Role
    requested_by: str | None = None
    """The member of staff who started it."""
    request_note: str = ""
    needs_second_person: bool = False
    awaits_return: bool = False
    instructions: str = ""
    """For the customer, once it is approved."""
    replaces: UUID | None = None
    what_changed: str = ""
    """Since the request that it replaces, for staff."""


class ApprovalSuperseded(RequestEvent):
    """The order has changed, so this is no longer the policy's answer. Nothing is done."""

    what_changed: str
    """For staff."""
    replaced_by: UUID | None = None
    """The fresh request. Without one, a ticket opens."""
    replacement: str = ""
    """Its summary."""
    replacement_translations: Translations = {}


class WithdrawalRequested(Event):
    """The customer takes a request back. Approvals alone knows if it is too late."""

    approval_id: UUID
    turn: Turn
    sequel: dict[str, Any] = {}
    """What else the turn is to do. Approvals hands it back unread."""


class WithdrawalAnswered(Event):
    """The request is withdrawn, unless it was already decided."""

    approval_id: UUID
    order_id: str
    status: ApprovalStatus
    approved_minor: Minor | None = None
    turn: Turn
    sequel: dict[str, Any] = {}


class ApprovalDecided(RequestEvent):
    """An approval is no longer pending. This is news only: it cannot cause a payment."""

    status: ApprovalStatus
    approved_minor: Minor | None = None
    left_out: tuple[LineTerms, ...] = ()
    """The lines that were asked for and not approved. `terms` has the others."""
    instructions: str = ""
    customer_message: str = ""


class Execute(RequestEvent):
    """Carries a request out. Only approvals may publish it, and only its signature counts."""

    policy_version: str
    reviewer: str
    controls_revision: int = 0
    """Of the payout controls at the decision, so that a command cannot overtake a pause."""
    request_traceparent: str = ""
    signature: str = ""
    """Ed25519 over `signed_bytes()`, in base64."""

    def signed_bytes(self) -> bytes:
        facts: list[object] = [
            "countersign refund.execute v1",
            str(self.approval_id),
            self.order_id,
            self.amount_minor,
            self.currency,
            self.policy_version,
            self.reviewer,
        ]
        if not self.predates_terms:
            facts += [self.kind, self.reason, self.terms.model_dump(mode="json")]
        return json.dumps(facts, separators=(",", ":"), sort_keys=True).encode()

    @property
    def predates_terms(self) -> bool:
        """A refund that was asked for under format 1 is for whatever its stored request says."""
        return self.as_request() == Request(order_id=self.order_id)


class RefundExecute(Execute):
    """The command for every refund."""


class ActionExecute(Execute):
    """The command for every other kind of request."""


class RefundSettled(RequestEvent):
    """A payout has reached a new status."""

    status: PayoutStatus
    revision: int
    """Grows with each change, because events can arrive out of order."""
    by_hand_minor: int = 0
    """The part that the shop sends itself: all without a provider, or a gift card's share."""
    withheld_minor: int = 0
    """Approved for goods that did not come back. `terms` has those that did."""
    cause: Literal["superseded", "never_arrived"] | None = None
    """Of a failure that is nobody's fault."""
    detail: str = ""
    """Why it has that status, for staff."""


class GoodsReceived(Event):
    """A person has said that a return has arrived."""

    approval_id: UUID
    order_id: str
    lines: tuple[LineTerms, ...] = ()
    """If only these have."""


class PayoutReported(Event):
    """A person has said what became of money that the shop was to send, or of its task."""

    approval_id: UUID
    order_id: str
    sent: bool
    """Otherwise it is called off."""
    reference: str | None = None
    in_shop_records: bool | None = None
    """Whether a refund that the shop's records already show is this one, if the person knows."""
    note: str = ""


class PayoutControlsChanged(Event):
    """An admin has paused or resumed payouts, or changed a cap. It carries the whole state."""

    paused: bool
    daily_caps: dict[Currency, int]
    """Minor units a day, in the shop's time zone. An unlisted currency has no cap."""
    revision: int


class PolicyPublished(Event):
    """The help-center article that is generated from the current policy."""

    title: str
    body: str | None
    """Markdown, or None to take the article down."""
    revision: int
