"""Wires the chat's guests."""

from countersign_gateway import quotas
from countersign_gateway.channels.core import Core
from countersign_gateway.channels.web.access import Access
from countersign_gateway.channels.web.guests.codes import Codes, forget_expired
from countersign_gateway.channels.web.guests.routes import guest_routes


def admit_guests(core: Core, access: Access, shop_name: str | None) -> None:
    async def tidy() -> None:
        async with core.database.transaction() as work:
            await forget_expired(work.db)
        async with core.database.transaction() as work:
            await quotas.forget_ended(work.db)

    codes = Codes(core, core.mailer.smtp, shop_name) if core.mailer else None
    core.app.include_router(guest_routes(core, access, codes))
    core.service.every(600, tidy)
