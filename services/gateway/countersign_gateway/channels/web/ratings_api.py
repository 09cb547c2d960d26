"""The route by which a customer says whether an answer helped."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException

from countersign_contracts.base import Strict
from countersign_contracts.language import N_, _
from countersign_gateway.channels.web.access import Access, as_uuid
from countersign_gateway.conversations import ratings
from countersign_gateway.conversations.transcript import Rating
from countersign_runtime.store.database import Database

RATINGS_PER_MINUTE = 60


class Rated(Strict):
    rating: Rating | None


def rating_routes(access: Access, database: Database) -> APIRouter:
    router = APIRouter(prefix="/v1/conversations/{conversation_id}/messages", tags=["chat"])
    OwnConversation = Annotated[UUID, Depends(access.own_conversation)]
    few_ratings = access.at_most(RATINGS_PER_MINUTE, N_("Too many ratings"))

    @router.post("/{message_id}/rating", dependencies=[few_ratings])
    async def rate(conversation: OwnConversation, message_id: str, rated: Rated) -> Rated:
        """Replaces any earlier rating of that answer. Null takes it back."""
        id = as_uuid(message_id)
        async with database.transaction() as work:
            if not (id and await ratings.rate(work.db, conversation, id, rated.rating)):
                raise HTTPException(404, _("That conversation has no answer with that id."))
        return rated

    return router
