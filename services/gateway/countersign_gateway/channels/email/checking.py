"""Signs in to the mail servers for `countersign doctor`. It reads no mail, and sends none."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from fastapi import APIRouter

from countersign_gateway.channels.email.imap import Mailbox
from countersign_gateway.channels.email.settings import EmailSettings
from countersign_gateway.mail.mailer import Mailer
from countersign_gateway.mail.oauth import access_token_for
from countersign_runtime.failures import NotYet, describe

PATIENCE_SECONDS = 10


def checking_routes(mailer: Mailer | None, settings: EmailSettings) -> APIRouter:
    router = APIRouter()

    @router.get("/mail-servers")
    async def check() -> dict[str, str | None]:
        """What is wrong with each server that is set, or null."""
        found = {}
        if mailer:
            found["smtp"] = await _trouble_with(mailer.smtp.check)
        if server := settings.imap_server:
            mailbox = Mailbox(server, access_token_for(server, settings))
            found["imap"] = await _trouble_with(mailbox.open)
            await mailbox.close()
        return found

    return router


async def _trouble_with(sign_in: Callable[[], Awaitable[object]]) -> str | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            try:
                await sign_in()
            except NotYet as error:
                return describe(error)
            return None
    return f"It did not answer in {PATIENCE_SECONDS} seconds"
