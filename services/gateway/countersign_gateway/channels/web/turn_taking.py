"""What every route that is a turn shares: its headers, its refusals and its answer."""

from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from fastapi import Header, HTTPException, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from countersign_contracts.base import Text
from countersign_contracts.conversation import Choice, Citation, Outcome, RequestInReply
from countersign_contracts.language import _
from countersign_gateway.channels.web.access import as_conversation_id, no_such_conversation
from countersign_gateway.channels.web.feed import Feed
from countersign_gateway.channels.web.intake import Intake, RateLimited, Refusal
from countersign_gateway.channels.web.quotes import Mistake
from countersign_gateway.conversations.submission import Submission
from countersign_gateway.conversations.turn_store import StoredTurn
from countersign_gateway.identity.tokens import Visitor
from countersign_runtime.http.throttle import too_many
from countersign_runtime.telemetry.tracing import trace_id_of


class Accepted(BaseModel):
    conversation_id: UUID
    turn_id: UUID


class ChatReply(Accepted):
    outcome: Outcome
    text: str
    citations: tuple[Citation, ...]
    approval_id: UUID | None
    requests: tuple[RequestInReply, ...]
    choices: tuple[Choice, ...]
    language: str
    trace_id: str


AS_A_TURN: dict[str, Any] = {"response_model": ChatReply, "responses": {202: {"model": Accepted}}}


class _TurnHeaders(BaseModel):
    idempotency_key: Text | None = Field(None, max_length=255)
    prefer: str = Field("", description="`respond-async` does not wait.")


TurnHeaders = Annotated[_TurnHeaders, Header()]


@dataclass(frozen=True)
class TurnTaking:
    intake: Intake
    feed: Feed
    reply_wait: float

    async def take(
        self,
        visitor: Visitor,
        said: str | Submission,
        conversation_id: str | None,
        headers: TurnHeaders,
    ) -> Response:
        talk = as_conversation_id(conversation_id) if conversation_id else None
        turn = await self.intake.accept(visitor, said, talk, headers.idempotency_key or None)
        if not isinstance(turn, StoredTurn):
            raise _refused(turn)
        ids = {"conversation_id": turn.conversation_id, "turn_id": turn.id}
        wait = 0 if "respond-async" in headers.prefer else self.reply_wait
        reply = await self.feed.reply_to(turn, wait)
        if reply is None:
            return JSONResponse(Accepted(**ids).model_dump(mode="json"), 202)
        answer = ChatReply(**vars(reply) | ids, trace_id=trace_id_of(turn.trace))
        return Response(answer.model_dump_json(), media_type="application/json")


def _refused(refusal: Refusal | RateLimited | Mistake) -> HTTPException:
    if isinstance(refusal, RateLimited):
        return too_many(_("Too many messages"), refusal.wait.total_seconds())
    if isinstance(refusal, Mistake):
        return HTTPException(422, refusal.text)
    if refusal is Refusal.NO_SUCH_CONVERSATION:
        return no_such_conversation()
    return HTTPException(422, "That Idempotency-Key was used for a different message.")
