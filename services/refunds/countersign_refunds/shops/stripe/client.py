"""Stripe, through its SDK. Importing this is slow, so it happens only when a key is set."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import stripe

from countersign_refunds.books.payout import Payout
from countersign_refunds.shops.stripe.amounts import to_stripe
from countersign_refunds.shops.stripe.objects import APPROVAL_KEY, Charge, Dispute, Refund
from countersign_runtime.failures import NotYet

SIGNATURE_TOLERANCE_SECONDS = 300
_NOT_A_VERDICT = {"idempotency_key_in_use", "lock_timeout", "rate_limit"}


class Unavailable(NotYet):
    """Says nothing about whether Stripe acted."""


class KeyRefused(Unavailable):
    pass


class Refused(Exception):
    """Stripe has considered the request, and has not acted on it."""


class Stripe:
    def __init__(self, key: str, base: str, timeout_seconds: float) -> None:
        self._timeout = timeout_seconds
        self._http = stripe.HTTPXClient(timeout=timeout_seconds)
        self._api = stripe.StripeClient(
            key, base_addresses={"api": base}, http_client=self._http, max_network_retries=0
        ).v1

    async def close(self) -> None:
        await self._http.close_async()  # type: ignore[no-untyped-call]

    async def charge(self, reference: str) -> Charge:
        with _plain_errors():
            if reference.startswith("pi_"):
                expanded: Any = {"expand": ["latest_charge"]}
                paid = (
                    await self._api.payment_intents.retrieve_async(reference, expanded)
                ).to_dict()
                charge = (
                    paid["latest_charge"] if isinstance(paid.get("latest_charge"), dict) else {}
                )
            else:
                paid = charge = (await self._api.charges.retrieve_async(reference)).to_dict()
        method = (charge.get("payment_method_details") or {}).get("type")
        return Charge(currency=paid["currency"].upper(), method=method)

    async def create_refund(self, payout: Payout, instructions_email: str | None) -> Refund:
        """Every attempt sends the same parameters, as the idempotency key requires."""
        params: Any = payment_filter(payout.reference or "") | {
            "amount": to_stripe(payout.card_minor, payout.currency),
            "metadata": {APPROVAL_KEY: str(payout.approval_id)},
        }
        if instructions_email:
            params["instructions_email"] = instructions_email
        with _plain_errors():
            async with asyncio.timeout(self._timeout):
                made = await self._api.refunds.create_async(
                    params, {"idempotency_key": str(payout.approval_id)}
                )
        return Refund.model_validate(made.to_dict())

    async def refunds(self, where: dict[str, Any]) -> list[Refund]:
        return list(map(Refund.model_validate, await self._list(self._api.refunds, where)))

    async def disputes(self, where: dict[str, Any]) -> list[Dispute]:
        return list(map(Dispute.model_validate, await self._list(self._api.disputes, where)))

    async def _list(self, objects: Any, where: dict[str, Any]) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        params = where | {"limit": 100}
        while True:
            try:
                with _plain_errors():
                    page = (await objects.list_async(params)).to_dict()
            except Refused as refusal:
                if getattr(refusal.__cause__, "code", None) == "resource_missing" and not found:
                    return []
                raise Unavailable(f"Stripe refused a look-up: {refusal}") from refusal
            found += page["data"]
            if not page.get("has_more") or not page["data"]:
                return found
            params["starting_after"] = found[-1]["id"]


def payment_filter(reference: str) -> dict[str, Any]:
    return {"payment_intent" if reference.startswith("pi_") else "charge": reference}


def is_signed(body: bytes, header: str | None, secret: str) -> bool:
    try:
        stripe.WebhookSignature.verify_header(body, header, secret, SIGNATURE_TOLERANCE_SECONDS)
    except (stripe.SignatureVerificationError, ValueError, TypeError):
        return False
    return True


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (TimeoutError, stripe.APIConnectionError) as error:
        raise Unavailable("Stripe did not answer.") from error
    except stripe.StripeError as error:
        status, message = error.http_status, error.user_message or ""
        # Stripe's own words are left out, because they quote part of the key.
        if status in (401, 403) or "mode key was used" in message:
            raise KeyRefused(
                f"Stripe refuses COUNTERSIGN_STRIPE_API_KEY ({status}): it is wrong, revoked, "
                "for the other mode, or may not read payments and write refunds."
            ) from error
        considered = status in (400, 402) or error.code == "resource_missing"
        repeated = isinstance(error, stripe.IdempotencyError) or error.code in _NOT_A_VERDICT
        if considered and not repeated:
            raise Refused(f"{message} ({error.code})" if error.code else message) from error
        raise Unavailable(f"Stripe answered {status}.") from error
