"""What happened in conversations, read from the gateway."""

from base64 import b64decode
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, HTTPException, Query, Response

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import known_id
from countersign_approvals.figures.stats import Figures
from countersign_contracts.figures import MOST_DAYS
from countersign_runtime.http.internal import Peer

Days = Annotated[int, Query(ge=1, le=MOST_DAYS)]
# A customer chose these bytes, so a browser may show them and do nothing else.
_ONLY_A_PICTURE = {
    "Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def insight_routes(figures: Figures, gateway: Peer) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["insight"])

    @router.get("/turns/{id}")
    async def read_turn(id: str, _: SignedIn) -> dict[str, Any]:
        """Each step's input, output, confidence, latency, tokens and cost."""
        return await find_turn(gateway, id)

    @router.get("/conversations/{id}")
    async def read_transcript(id: str, _: SignedIn) -> dict[str, Any]:
        return {"messages": await gateway.ask("/transcript", {"id": str(known_id(id))})}

    @router.get("/attachments/{id}", response_class=Response)
    async def read_photo(id: str, _: SignedIn) -> Response:
        """One of those that a transcript's messages list."""
        if photo := await find_photo(gateway, known_id(id)):
            return photo
        raise HTTPException(404, "There is no photo with that id.")

    @router.get("/stats")
    async def read_stats(_: SignedIn, days: Days = 30) -> dict[str, Any]:
        return await figures.stats(days)

    return router


async def find_photo(gateway: Peer, id: UUID) -> Response | None:
    if (photo := await gateway.ask("/attachment", {"id": str(id)})) is None:
        return None
    return Response(
        b64decode(photo["base64"]), media_type=photo["content_type"], headers=_ONLY_A_PICTURE
    )


async def find_turn(gateway: Peer, id: str) -> dict[str, Any]:
    turn: dict[str, Any] | None = await gateway.ask("/turn", {"id": str(known_id(id))})
    if turn is None:
        raise HTTPException(404, "There is no turn with that id.")
    return turn
