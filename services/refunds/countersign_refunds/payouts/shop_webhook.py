"""Tells the shop of cancellations and payouts, signed as Standard Webhooks describes."""

import json
from typing import Any

import httpx2
from standardwebhooks import Webhook

from countersign_contracts.base import derived_id, now
from countersign_contracts.conversation import Priority
from countersign_contracts.refunds import PayoutStatus
from countersign_contracts.team import AttentionRequested, Condition, ConditionChanged
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.order import Status
from countersign_runtime.failures import NotYet
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.deliveries import Backoff, Deliveries, Delivery, GiveUp

# With the default pauses, about two minutes and about a day.
WARN_AT_ATTEMPT = 8
ATTEMPTS = 36

_FACTS = {"approval_id", "order_id", "currency", "amount_minor"}
_RESULT = {"manual_minor", "provider", "provider_refund_id", "detail"}
_TOLD = (PayoutStatus.TO_SEND, PayoutStatus.SUCCEEDED, PayoutStatus.FAILED)


class ShopWebhook:
    def __init__(
        self, service: Service, database: Database, url: str, secret: str, retry_seconds: float
    ) -> None:
        self._database, self._url, self._signer = database, url, Webhook(secret)
        self._client = httpx2.AsyncClient(timeout=15)
        self._queue = Deliveries(
            service,
            database,
            "shop",
            self._post,
            Backoff(retry_seconds),
            GiveUp(ATTEMPTS, _give_up),
        )
        service.on_stop.append(self._client.aclose)

    async def tell(
        self, work: UnitOfWork, purchase: Purchase, before: Payout, payout: Payout
    ) -> None:
        cancels = purchase.request(payout.approval_id).grant.cancels
        if cancels and not before.revision:
            whole = purchase.status is Status.CANCELLED
            await self._add(work, "order.cancelled", purchase, payout, whole_order=whole)
        if payout.status is not before.status and payout.status in _TOLD:
            result = payout.model_dump(include=_RESULT) | {"by_hand_minor": payout.by_hand_minor}
            subject = "payout" if purchase.request(payout.approval_id).is_refund else "task"
            await self._add(work, f"{subject}.{payout.status}", purchase, payout, **result)

    async def _add(
        self, work: UnitOfWork, kind: str, purchase: Purchase, payout: Payout, **more: Any
    ) -> None:
        request = purchase.request(payout.approval_id)
        data = payout.model_dump(mode="json", include=_FACTS) | more
        data |= request.model_dump(mode="json", include={"kind", "reason", "terms", "due_minor"})
        data["lines"] = [
            line.model_dump(include={"name", "quantity"}) for line in request.terms.lines
        ]
        body = {"type": kind, "timestamp": now().isoformat(), "data": data}
        await self._queue.add(work, derived_id(payout.approval_id, kind), payout.order_id, body)

    async def _post(self, delivery: Delivery) -> None:
        id, sent_at, body = str(delivery.id), now(), json.dumps(delivery.body)
        headers = {
            "content-type": "application/json",
            "webhook-id": id,
            "webhook-timestamp": str(int(sent_at.timestamp())),
            "webhook-signature": self._signer.sign(id, sent_at, body),
        }
        # The address stays out of the reason, because it may contain a secret.
        try:
            response = await self._client.post(self._url, content=body, headers=headers)
        except httpx2.HTTPError as error:
            reason = f"the shop could not be reached ({type(error).__name__})"
        else:
            if response.is_success:
                return await self._note_told(delivery)
            reason = f"the shop answered {response.status_code}"
        if delivery.attempts == WARN_AT_ATTEMPT:
            async with self._database.transaction() as work:
                ticket = _ticket(delivery, "shop_webhook_failing", reason, "Retries go on.")
                work.emit(ticket.model_copy(update={"condition": _condition(delivery, "failing")}))
        raise NotYet(reason)

    async def _note_told(self, delivery: Delivery) -> None:
        # A cancellation that the shop hears of late may have been shipped, so a person must look.
        if delivery.attempts > WARN_AT_ATTEMPT and delivery.body["type"] != "order.cancelled":
            told = _condition(delivery, "told")
            async with self._database.transaction() as work:
                work.emit(ConditionChanged(condition=told, note="The shop has been told."))


async def _give_up(work: UnitOfWork, delivery: Delivery, reason: str) -> None:
    work.emit(_ticket(delivery, "shop_webhook_failed", reason, "It will not be sent again."))
    note = "The retries have ended, and a new ticket says so."
    work.emit(ConditionChanged(condition=_condition(delivery, "given up"), note=note))


def _condition(delivery: Delivery, state: str) -> Condition:
    return Condition(subject=f"shop webhook {delivery.id}", state=state, revision=delivery.attempts)


def _ticket(delivery: Delivery, kind: str, reason: str, outlook: str) -> AttentionRequested:
    return AttentionRequested(
        id=derived_id(delivery.id, kind),
        reason=kind,
        priority=Priority.P1,
        note=(
            f"The shop has not been told of {delivery.body['type']} for {delivery.key}: {reason}. "
            f"{outlook} Check that nothing refunded is shipped."
        ),
    )
