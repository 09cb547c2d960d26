"""Wires the gateway."""

import sys
from functools import partial

from countersign_contracts.conversation import HoldChanged, PersonReplied, ReplyReady
from countersign_contracts.refunds import ApprovalDecided, ApprovalSuperseded, RefundSettled
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS, RETRIEVER
from countersign_gateway.access import Access
from countersign_gateway.chat_api import chat_routes
from countersign_gateway.chatwoot.inlet import Inlet
from countersign_gateway.chatwoot.outlet import Outlet
from countersign_gateway.chatwoot.threads import CHATWOOT
from countersign_gateway.chatwoot.webhook import EVENT_BYTES, WEBHOOK_PATH, webhook_routes
from countersign_gateway.courier import Courier
from countersign_gateway.demo.routes import demo_routes
from countersign_gateway.erasure import erase_old
from countersign_gateway.feed import Feed
from countersign_gateway.identity import Tokens
from countersign_gateway.intake import Intake
from countersign_gateway.listeners import Listeners
from countersign_gateway.lookup_api import lookup_routes
from countersign_gateway.notices import Notices, change_hold
from countersign_gateway.operator_api import operator_routes
from countersign_gateway.pages import add_chat_pages
from countersign_gateway.screen import Screen
from countersign_gateway.settings import GatewaySettings
from countersign_gateway.staff_api import staff_routes
from countersign_gateway.turns import Turns
from countersign_runtime.http.internal import Peer
from countersign_runtime.process import run
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def build(settings: GatewaySettings) -> Service:
    service = Service(GATEWAY, settings)
    database = Database(service, settings)
    listeners = Listeners(service.bus)
    courier = Courier(listeners)
    notices = Notices(courier)
    tokens = Tokens(settings)
    refunds = Peer(REFUNDS, settings.refunds_url, settings.refunds_token)
    retriever = Peer(RETRIEVER, settings.retriever_url, settings.retriever_token)
    screen = Screen(refunds, settings.phone_region)
    turns = Turns(database, courier, settings)
    intake = Intake(database, turns, screen, settings.rate_limit_per_minute)

    service.bus.on(ReplyReady, turns.take_reply, bare=True)
    service.bus.on(ApprovalDecided, database.once(notices.tell_of_decision))
    service.bus.on(ApprovalSuperseded, database.once(notices.tell_of_supersession))
    service.bus.on(RefundSettled, database.once(notices.tell_of_payout))
    service.bus.on(PersonReplied, database.once(notices.pass_on_reply), workers=1)
    service.bus.on(HoldChanged, database.once(change_hold))
    service.every(1, turns.hand_off_expired)
    if settings.retention_days:
        service.every(3600, partial(erase_old, database, settings.retention_days))
    service.on_stopping.append(listeners.close)
    service.on_stop += [refunds.close, retriever.close]

    feed, access = Feed(database, listeners), Access(tokens, database)
    larger_bodies = {WEBHOOK_PATH: EVENT_BYTES} if settings.chatwoot_url else {}
    app = service.public_app("Countersign chat", settings.port, larger_bodies)
    app.include_router(chat_routes(access, intake, feed, database, settings.reply_wait_seconds))
    app.include_router(lookup_routes(access, refunds, retriever))
    if settings.demo:
        app.include_router(demo_routes(access, tokens, database, refunds))
    if settings.chatwoot_url:
        outlet = courier.channels[CHATWOOT] = Outlet(service, database, settings)
        inlet = Inlet(database, turns, screen, tokens, outlet, settings)
        app.include_router(webhook_routes(inlet, settings.chatwoot_webhook_secret))
    add_chat_pages(app, settings)
    service.serve_internally(operator_routes(tokens, database))
    service.serve_internally(staff_routes(database, tokens, settings.tokens_per_day), APPROVALS)
    return service


def main() -> None:
    # While a thread masks a long message, the event loop waits this long after each system call.
    sys.setswitchinterval(0.0002)
    run(GATEWAY, GatewaySettings, build)
