"""Tells the team's chat what waits for them, through a Slack-compatible webhook."""

from html import escape
from uuid import UUID

import httpx2
import structlog

from countersign_approvals.settings import ApprovalsSettings
from countersign_contracts.base import derived_id
from countersign_runtime.failures import NotYet
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.deliveries import Backoff, Deliveries, Delivery, GiveUp

log = structlog.get_logger(__name__)


class Alerts:
    def __init__(
        self, service: Service, database: Database, settings: ApprovalsSettings, url: str
    ) -> None:
        self._url, self._console_url = url, settings.console_url.rstrip("/")
        self._client = httpx2.AsyncClient(timeout=10)
        service.on_stop.append(self._client.aclose)
        backoff = Backoff(settings.first_retry_seconds)
        self._queue = Deliveries(
            service, database, "alerts", self._post, backoff, GiveUp(15, _drop)
        )

    async def add(self, work: UnitOfWork, kind: str, id: UUID, headline: str) -> None:
        """A headline never quotes the customer. Escaping keeps an order id from being a mention."""
        text = f"{escape(headline, quote=False)}: {self._console_url}/console/{kind}/{id}"
        await self._queue.add(work, derived_id(id, headline), str(id), {"text": text})

    async def _post(self, delivery: Delivery) -> None:
        # The address is the secret, so no error may carry it into the logs.
        try:
            response = await self._client.post(self._url, json=delivery.body)
        except httpx2.HTTPError as error:
            raise NotYet(f"the alert webhook failed: {type(error).__name__}") from None
        if not response.is_success:
            raise NotYet(f"the alert webhook answered {response.status_code}")


async def _drop(_work: UnitOfWork, delivery: Delivery, reason: str) -> None:
    log.error(
        "gave up on an alert; the item is still in the queue", item=delivery.key, reason=reason
    )
