"""Wires the gateway."""

import sys
from functools import partial

from countersign_contracts.conversation import ReplyReady
from countersign_contracts.refunds import ApprovalDecided, ApprovalSuperseded, RefundSettled
from countersign_contracts.team import HoldChanged, PersonReplied
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS
from countersign_gateway.api.customers import customer_routes
from countersign_gateway.api.figures import figure_routes
from countersign_gateway.api.operator import operator_routes
from countersign_gateway.api.staff import staff_routes
from countersign_gateway.channels.core import Core
from countersign_gateway.channels.registry import CHANNELS
from countersign_gateway.conversations.erasure import erase_old
from countersign_gateway.conversations.messenger import Messenger
from countersign_gateway.conversations.notices import Notices, change_hold
from countersign_gateway.conversations.turns import Turns
from countersign_gateway.identity.keys import OwnKeys
from countersign_gateway.identity.tokens import Tokens
from countersign_gateway.mail.mailer import open_mailer
from countersign_gateway.masking.masker import Masker
from countersign_gateway.photos.album import Album
from countersign_gateway.settings import GatewaySettings
from countersign_runtime.http.internal import Peer
from countersign_runtime.process import run
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def build(settings: GatewaySettings) -> Service:
    service = Service(GATEWAY, settings)
    database = Database(service, settings)
    keys = OwnKeys(settings.nats_password, settings.refunds_token)
    messenger, tokens = Messenger(), Tokens(settings, keys)
    turns = Turns(database, messenger, settings, mails_codes=bool(settings.smtp_url))
    notices = Notices(messenger)
    refunds = Peer(REFUNDS, settings.refunds_url, settings.refunds_token)

    service.bus.on(ReplyReady, turns.take_reply)
    service.bus.on(ApprovalDecided, database.once(notices.tell_of_decision))
    service.bus.on(ApprovalSuperseded, database.once(notices.tell_of_supersession))
    service.bus.on(RefundSettled, database.once(notices.tell_of_payout))
    service.bus.on(PersonReplied, database.once(notices.pass_on_reply), workers=1)
    service.bus.on(HoldChanged, database.once(change_hold))
    service.every(1, turns.hand_off_expired)
    if settings.retention_days:
        service.every(3600, partial(erase_old, database, settings.retention_days))
    service.on_stop.append(refunds.close)

    app = service.public_app("Countersign chat", settings.port)
    masker = Masker(refunds, settings.phone_region)
    album, mailer = Album(database, messenger), open_mailer(service, database, settings)
    core = Core(
        service, app, database, tokens, masker, turns, album, refunds, keys, mailer, messenger
    )
    for name, open_channel in CHANNELS.items():
        if channel := open_channel(core, settings):
            messenger.channels[name] = channel
    service.serve_internally(operator_routes(tokens, database))
    service.serve_internally(staff_routes(database, tokens), APPROVALS)
    service.serve_internally(figure_routes(database, settings.tokens_per_day), APPROVALS)
    service.serve_internally(customer_routes(database), APPROVALS)
    return service


def main() -> None:
    # While a thread masks a long message, the event loop waits this long after each system call.
    sys.setswitchinterval(0.0002)
    run(GATEWAY, GatewaySettings, build)
