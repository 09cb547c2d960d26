"""Wires the web chat. Its customers read the transcript itself, and its staff use the console."""

from countersign_contracts.team import HandoffRequested
from countersign_contracts.topology import RETRIEVER
from countersign_gateway.channels.core import Core
from countersign_gateway.channels.web.access import Access
from countersign_gateway.channels.web.chat_api import chat_routes
from countersign_gateway.channels.web.demo.routes import demo_routes
from countersign_gateway.channels.web.feed import Feed
from countersign_gateway.channels.web.guests.opening import admit_guests
from countersign_gateway.channels.web.intake import Intake
from countersign_gateway.channels.web.languages import SpeakAsAsked
from countersign_gateway.channels.web.listeners import Listeners
from countersign_gateway.channels.web.lookup_api import lookup_routes
from countersign_gateway.channels.web.pages import add_chat_pages, shop_name_in
from countersign_gateway.channels.web.photos_api import UPLOAD_BYTES, UPLOAD_PATH, photo_routes
from countersign_gateway.channels.web.quotes import Quotes
from countersign_gateway.channels.web.ratings_api import rating_routes
from countersign_gateway.channels.web.requests_api import request_routes
from countersign_gateway.channels.web.settings import WebSettings
from countersign_gateway.channels.web.shopify.proxy import proxy_routes
from countersign_gateway.channels.web.turn_taking import TurnTaking
from countersign_gateway.conversations.messenger import hand_to_the_console
from countersign_gateway.conversations.transcript import Conversation, Message
from countersign_runtime.http.internal import Peer
from countersign_runtime.store.database import UnitOfWork


class WebChat:
    def __init__(self, core: Core, settings: WebSettings) -> None:
        app, database = core.app, core.database
        self._listeners = Listeners(core.service.bus)
        retriever = Peer(RETRIEVER, settings.retriever_url, settings.retriever_token)
        core.service.on_stopping.append(self._listeners.close)
        core.service.on_stop.append(retriever.close)

        access, feed = Access(core.tokens, core.keys, database), Feed(database, self._listeners)
        quotes = Quotes(core.refunds, core.masker)
        intake = Intake(database, core.turns, core.masker, quotes, settings)
        turns = TurnTaking(intake, feed, settings.reply_wait_seconds)
        app.include_router(chat_routes(access, turns, feed, database, core.messenger))
        app.include_router(request_routes(access, turns, quotes))
        app.include_router(rating_routes(access, database))
        app.include_router(photo_routes(access, core.album, database))
        core.service.larger_bodies[UPLOAD_PATH] = UPLOAD_BYTES
        app.include_router(lookup_routes(access, core.refunds, retriever))
        if settings.shopify_shop:
            app.include_router(proxy_routes(core.tokens, core.refunds))
        if settings.admits_guests:
            admit_guests(core, access, shop_name_in(settings))
        if settings.demo:
            app.include_router(demo_routes(access, core.tokens, database, core.refunds))
        add_chat_pages(app, settings, mails_codes=core.mailer is not None)
        app.add_middleware(SpeakAsAsked)

    async def send(self, work: UnitOfWork, conversation: Conversation, message: Message) -> None:
        if not conversation.is_new:  # nobody knows its id yet
            self._listeners.wake_after(work, conversation.id, message)

    async def hand_off(
        self, work: UnitOfWork, conversation: Conversation, event: HandoffRequested
    ) -> None:
        await hand_to_the_console(work, conversation, event)
