"""What refunds makes of a form: what it comes to, and how the customer would have put it."""

from contextlib import suppress
from typing import Literal
from uuid import UUID

from countersign_contracts.base import Frozen
from countersign_contracts.requests import Method, Request
from countersign_gateway.conversations.submission import Submission, Withdrawal
from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer


class Quote(Frozen):
    verdict: Literal["allowed", "declined", "person", "mistake"]
    text: str
    asked: str
    currency: str
    amount_minor: int
    due_minor: int


class Mistake(Frozen):
    """The kind is unknown, or the terms do not fit it."""

    text: str


class Quotes:
    def __init__(self, refunds: Peer) -> None:
        self._refunds = refunds

    async def of(self, email: str, request: Request) -> Quote | None:
        """None if the order is not theirs."""
        body = {"email": email, "request": request.model_dump(mode="json")}
        quote = await self._refunds.ask("/customer-quote", body)
        return Quote.model_validate(quote) if quote else None

    async def in_words(self, email: str, submission: Submission) -> str | Mistake:
        """The customer's message in the transcript. It is accepted even while refunds is down."""
        if isinstance(submission, Withdrawal):
            return await self._withdrawal_in_words(email, submission.approval_id)
        with suppress(NotYet):
            if quote := await self.of(email, submission.request):
                return Mistake(text=quote.text) if quote.verdict == "mistake" else quote.asked
        return _spelled_out(submission.request)

    async def _withdrawal_in_words(self, email: str, approval_id: UUID) -> str:
        with suppress(NotYet):
            for order in (await self._refunds.ask("/customer-orders", {"email": email}))["items"]:
                if any(each["approval_id"] == str(approval_id) for each in order["refunds"]):
                    return f"Please withdraw my request for order {order['id']}."
        return f"Please withdraw my request {approval_id}."


def _spelled_out(request: Request) -> str:
    """All of it, since this is what a person reads if no service replies."""
    terms = request.terms
    details = [
        request.kind.replace("_", " "),
        request.reason.replace("_", " ") if request.reason.is_claim else None,
        *(
            f"{line.quantity} of item {line.line_id}"
            + (f" for {line.new_variant_id}" if line.new_variant_id else "")
            for line in terms.lines
        ),
        "as store credit" if terms.method is Method.STORE_CREDIT else None,
        f"to {terms.address}" if terms.address else None,
        f"to {terms.starts_at:%Y-%m-%d %H:%M %Z}" if terms.starts_at else None,
    ]
    return f"My request for order {request.order_id}: {', '.join(filter(None, details))}."
