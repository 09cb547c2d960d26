"""Stripe's webhook. Stripe holds none of our tokens, so its signature is the only guard."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, SecretStr, ValidationError

from countersign_refunds.shops.stripe.client import Stripe, is_signed, payment_filter
from countersign_refunds.shops.stripe.news import StripeNews
from countersign_refunds.shops.stripe.objects import REQUIRES_ACTION, Dispute, OnPayment, Refund
from countersign_refunds.shops.webhook_body import limited_body
from countersign_runtime.failures import describe

BODY_LIMIT = 256 * 1024


class _Data(BaseModel):
    object: dict[str, Any]


class _Event(BaseModel):
    type: str
    data: _Data


def stripe_webhook_routes(stripe: Stripe, news: StripeNews, secret: SecretStr) -> APIRouter:
    router = APIRouter(prefix="/webhooks")

    @router.post("/stripe")
    async def receive(request: Request) -> dict[str, bool]:
        """Events of other kinds are accepted and passed over."""
        body = await limited_body(request, BODY_LIMIT)
        if not is_signed(body, request.headers.get("Stripe-Signature"), secret.get_secret_value()):
            raise HTTPException(
                400, "Stripe-Signature is missing, too old, or not made with this webhook's secret."
            )
        try:
            found = await _news_in(_Event.model_validate_json(body), stripe)
        except ValidationError as error:
            raise HTTPException(422, f"This is not a Stripe event: {describe(error)}") from None
        await news.apply(found)
        return {"received": True}

    return router


async def _news_in(event: _Event, stripe: Stripe) -> list[Refund] | list[Dispute]:
    if event.type.startswith(("refund.", "charge.refund.")):
        refund = Refund.model_validate(event.data.object)
        # This one status can undo a success, so it must not be believed from a stale event.
        if refund.status == REQUIRES_ACTION and refund.references:
            return await stripe.refunds(payment_filter(refund.references[0]))
        return [refund]
    if event.type.startswith("charge.dispute."):
        return [Dispute.model_validate(event.data.object)]
    if event.type == "charge.refunded":
        # It gives only a total, which cannot tell our refunds from the dashboard's.
        charge = OnPayment.model_validate(event.data.object)
        return await stripe.refunds(payment_filter(charge.payment_intent or charge.id))
    return []
