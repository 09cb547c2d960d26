"""What refunds makes of a form: what it comes to, and how the customer would have put it."""

from contextlib import suppress
from typing import Literal
from uuid import UUID

from countersign_contracts.base import Frozen
from countersign_contracts.conversation import Customer
from countersign_contracts.language import _, spoken
from countersign_contracts.requests import LineTerms, Method, Request
from countersign_gateway.conversations.submission import Submission, Withdrawal
from countersign_gateway.masking.masker import Masker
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
    def __init__(self, refunds: Peer, masker: Masker) -> None:
        self._refunds, self._masker = refunds, masker

    async def of(self, email: str, request: Request) -> Quote | None:
        """None if the order is not theirs."""
        body = {"email": email, "request": request.model_dump(mode="json"), "language": spoken()}
        quote = await self._refunds.ask("/customer-quote", body)
        return Quote.model_validate(quote) if quote else None

    async def in_words(self, customer: Customer, submission: Submission) -> str | Mistake:
        """The customer's message in the transcript. It is accepted even while refunds is down."""
        if isinstance(submission, Withdrawal):
            return await self._withdrawal_in_words(customer.email, submission.approval_id)
        with suppress(NotYet):
            if quote := await self.of(customer.email, submission.request):
                return Mistake(text=quote.text) if quote.verdict == "mistake" else quote.asked
        return await self._spelled_out(customer, submission.request)

    async def _withdrawal_in_words(self, email: str, approval_id: UUID) -> str:
        with suppress(NotYet):
            for order in (await self._refunds.ask("/customer-orders", {"email": email}))["items"]:
                if any(each["approval_id"] == str(approval_id) for each in order["refunds"]):
                    text = _("Please withdraw my request for order {order}.")
                    return text.format(order=order["id"])
        return _("Please withdraw my request {id}.").format(id=approval_id)

    async def _spelled_out(self, customer: Customer, request: Request) -> str:
        """All of it, since this is what a person reads if no service replies."""
        terms = request.terms
        details = [
            request.kind.replace("_", " "),
            request.reason.replace("_", " ") if request.reason.is_claim else None,
            *map(_line_spelled_out, terms.lines),
            _("as store credit") if terms.method is Method.STORE_CREDIT else None,
        ]
        # Nothing has checked these ids, so they may be any text. An address has been checked.
        unchecked = _("My request for order {order}: {details}").format(
            order=request.order_id, details=", ".join(filter(None, details))
        )
        targets = [terms.address, terms.starts_at and f"{terms.starts_at:%Y-%m-%d %H:%M %Z}"]
        checked = (_("to {target}").format(target=target) for target in targets if target)
        return ", ".join([(await self._masker.mask(customer, unchecked)).text, *checked]) + "."


def _line_spelled_out(line: LineTerms) -> str:
    if line.new_variant_id:
        text = _("{count} of item {line} for {variant}")
    else:
        text = _("{count} of item {line}")
    return text.format(count=line.quantity, line=line.line_id, variant=line.new_variant_id)
