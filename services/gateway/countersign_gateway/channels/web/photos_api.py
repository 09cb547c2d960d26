"""The routes that take a customer's photos, and show them again to that customer."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException, Response, UploadFile
from starlette.formparsers import MultiPartParser

from countersign_contracts.language import N_, _
from countersign_gateway.channels.web.access import Access, as_uuid, no_such_conversation
from countersign_gateway.channels.web.guests import limits
from countersign_gateway.conversations.transcript import Attachment
from countersign_gateway.photos.album import (
    PER_CONVERSATION,
    PER_DAY,
    PHOTO_BYTES,
    Album,
    NotKept,
    content_of,
)
from countersign_gateway.photos.cleaning import CONTENT_TYPE, UnusablePhoto
from countersign_runtime.store.database import Database

UPLOAD_PATH = "/v1/conversations/*/attachments"
UPLOAD_BYTES = PHOTO_BYTES + 4096  # with the multipart envelope
UPLOADS_PER_MINUTE = 30

# The original, which may say where it was taken, never reaches the disk.
MultiPartParser.spool_max_size = UPLOAD_BYTES


def photo_routes(access: Access, album: Album, database: Database) -> APIRouter:
    router = APIRouter(prefix="/v1/conversations/{conversation_id}/attachments", tags=["requests"])
    OwnConversation = Annotated[UUID, Depends(access.own_conversation)]
    few_uploads = access.at_most(UPLOADS_PER_MINUTE, N_("Too many photos"), limits.PHOTOS)

    @router.post("", status_code=201, dependencies=[few_uploads])
    async def attach(conversation: OwnConversation, file: UploadFile) -> Attachment:
        """Adds a JPEG, PNG, WebP or HEIC photo to the transcript, without its metadata."""
        try:
            photo = await album.add(conversation, file.file)
        except UnusablePhoto as error:
            raise HTTPException(422, str(error)) from None
        if isinstance(photo, NotKept):
            raise _refused(photo)
        return photo

    @router.get("/{attachment_id}", response_class=Response)
    async def show(conversation: OwnConversation, attachment_id: str) -> Response:
        """The photo, as a JPEG."""
        id = as_uuid(attachment_id)
        async with database.reading() as db:
            content = await content_of(db, id, within=conversation) if id else None
        if content is None:
            raise HTTPException(404, _("That conversation has no photo with that id."))
        headers = {"Content-Disposition": f'inline; filename="{id}.jpg"'}
        return Response(content, media_type=CONTENT_TYPE, headers=headers)

    return router


def _refused(cause: NotKept) -> HTTPException:
    if cause is NotKept.CONVERSATION_FULL:
        detail = _("A conversation holds at most {count} photos. Start a new one for more.")
        return HTTPException(409, detail.format(count=PER_CONVERSATION))
    if cause is NotKept.DAY_FULL:
        detail = _("You can send at most {count} photos in 24 hours.")
        return HTTPException(409, detail.format(count=PER_DAY))
    return no_such_conversation()
