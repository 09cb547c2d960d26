"""Wires Chatwoot."""

from countersign_gateway.channels.chatwoot.inlet import Inlet
from countersign_gateway.channels.chatwoot.outlet import Outlet
from countersign_gateway.channels.chatwoot.settings import ChatwootSettings
from countersign_gateway.channels.chatwoot.webhook import EVENT_BYTES, WEBHOOK_PATH, webhook_routes
from countersign_gateway.channels.core import Core
from countersign_gateway.conversations.messenger import Channel


def open_chatwoot(core: Core, settings: ChatwootSettings) -> Channel | None:
    if not settings.chatwoot_url:
        return None
    outlet = Outlet(core.service, core.database, settings)
    inlet = Inlet(core.database, core.turns, core.masker, core.tokens, outlet, settings)
    core.app.include_router(webhook_routes(inlet, settings.chatwoot_webhook_secret))
    core.service.larger_bodies[WEBHOOK_PATH] = EVENT_BYTES
    return outlet
