"""Also delivers people's replies through an MCP tool, and opens a ticket when that fails."""

from countersign_approvals.mcp.arguments import filled, placeholders_in
from countersign_approvals.mcp.tool import ToolFailed, call_tool
from countersign_approvals.settings import ApprovalsSettings
from countersign_approvals.tickets import ticketing
from countersign_approvals.tickets.ticket import REPLY_NOT_DELIVERED
from countersign_approvals.unit_of_work import Store, Work
from countersign_contracts.base import derived_id
from countersign_contracts.conversation import Priority
from countersign_contracts.team import AttentionRequested, PersonReplied
from countersign_runtime.failures import NotYet
from countersign_runtime.service import Service
from countersign_runtime.store.database import UnitOfWork
from countersign_runtime.store.deliveries import Backoff, Deliveries, Delivery, GiveUp


class ReplyDelivery:
    def __init__(self, service: Service, store: Store, settings: ApprovalsSettings) -> None:
        self._store, self._settings = store, settings
        self._needs_address = "customer_email" in placeholders_in(settings.mcp_arguments)
        backoff = Backoff(settings.first_retry_seconds)
        give_up = GiveUp(settings.mcp_attempts, self._open_ticket)
        self._queue = Deliveries(service, store.database, "replies", self._call, backoff, give_up)

    async def add(self, work: UnitOfWork, reply: PersonReplied, customer_email: str | None) -> None:
        if customer_email or not self._needs_address:
            body = {"customer_email": customer_email or "", "text": reply.text}
            await self._queue.add(work, reply.id, str(reply.conversation_id), body)

    async def _call(self, delivery: Delivery) -> None:
        values = delivery.body | {"conversation_id": delivery.key, "delivery_id": str(delivery.id)}
        try:
            await call_tool(self._settings, filled(self._settings.mcp_arguments, values))
        except ToolFailed as failure:
            raise NotYet(self._fit_for_logs(str(failure), delivery)) from None

    def _fit_for_logs(self, cause: str, delivery: Delivery) -> str:
        """Servers quote what they were sent, in text that Postgres may be unable to store."""
        if token := self._settings.mcp_token:
            cause = cause.replace(token.get_secret_value(), "[token]")
        # A reply as short as "no" would blank parts of the cause's own words.
        if len(text := delivery.body["text"]) > 10:
            cause = cause.replace(text, "[reply]")
        if address := delivery.body["customer_email"]:
            cause = cause.replace(address, "[address]")
        return "".join(char if char.isprintable() else " " for char in cause)

    async def _open_ticket(self, work: UnitOfWork, delivery: Delivery, cause: str) -> None:
        task = AttentionRequested(
            id=derived_id(delivery.id, "not delivered"),
            conversation_id=delivery.key,
            customer_email=delivery.body["customer_email"] or None,
            reason=REPLY_NOT_DELIVERED,
            priority=Priority.P2,
            note=f"A reply is in the conversation, but delivering it with the MCP tool "
            f"{self._settings.mcp_tool} failed: {cause}\n"
            f"Attempts: {delivery.attempts}. Delivery id: {delivery.id}. "
            f"Once that is fixed, send the reply again from here.\n\n"
            f"The reply: {delivery.body['text']}",
        )
        await ticketing.open_for_task(task, Work(work, self._store))
