import json
import time
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Request
from pydantic import SecretStr

from countersign_gateway.channels.chatwoot.inlet import Inlet
from countersign_gateway.channels.chatwoot.payload import Message, StatusChange, is_signed
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.http.throttle import FailedTokens

WEBHOOK_PATH = "/v1/channels/chatwoot"
# A mail of up to 150,000 characters comes a dozen times over, as text and as escaped HTML.
EVENT_BYTES = 8 * 1024 * 1024

_STATUS_EVENTS = ("conversation_resolved", "conversation_opened", "conversation_status_changed")


def webhook_routes(inlet: Inlet, secret: SecretStr) -> APIRouter:
    router = APIRouter(tags=["channels"])
    failures = FailedTokens()

    @router.post(WEBHOOK_PATH)
    async def receive(
        request: Request,
        x_chatwoot_timestamp: Annotated[str, Header()] = "",
        x_chatwoot_signature: Annotated[str, Header()] = "",
    ) -> dict[str, str]:
        """Chatwoot's agent-bot webhook. It answers as soon as the event is stored."""
        body = await request.body()
        if not is_signed(
            secret.get_secret_value(), x_chatwoot_timestamp, x_chatwoot_signature, body, time.time()
        ):
            raise failures.refuse(request, "The signature is wrong, or more than 5 minutes old.")
        try:
            match _event_in(body):
                case Message() as message:
                    await inlet.take_message(message)
                case StatusChange() as change:
                    await inlet.take_status(change)
        except NotYet as error:
            # Not 503: Chatwoot tries again only after a 429 or a 500.
            raise HTTPException(500, "Briefly unavailable. Please try again.") from error
        return {"status": "ok"}

    return router


def _event_in(body: bytes) -> Message | StatusChange | None:
    try:
        fields = json.loads(body)
        kind = fields.get("event") if isinstance(fields, dict) else None
        if kind == "message_created":
            return Message.model_validate(fields)
        return StatusChange.model_validate(fields) if kind in _STATUS_EVENTS else None
    except (ValueError, RecursionError) as error:
        raise HTTPException(422, f"That is not a Chatwoot event: {describe(error)}") from None
