"""Wires email. Sending needs only a mail server, and receiving a mailbox as well."""

from countersign_contracts.base import fold_case
from countersign_gateway.channels.core import Core
from countersign_gateway.channels.email.checking import checking_routes
from countersign_gateway.channels.email.confirming import confirmation_routes
from countersign_gateway.channels.email.imap import Mailbox
from countersign_gateway.channels.email.inlet import Inlet
from countersign_gateway.channels.email.outlet import Outlet
from countersign_gateway.channels.email.poller import Poller
from countersign_gateway.channels.email.settings import EmailSettings
from countersign_gateway.channels.email.unseen import Unseen
from countersign_gateway.conversations.messenger import Channel
from countersign_gateway.mail.oauth import access_token_for


def open_email(core: Core, settings: EmailSettings) -> Channel | None:
    service = core.service
    service.serve_internally(checking_routes(core.mailer, settings))
    if core.mailer is None:
        return None
    outlet = Outlet(core.mailer, settings)
    unseen = core.messenger.beyond_the_chat = Unseen(core.database, outlet, settings)
    service.every(min(settings.mail_unseen_seconds, 10), unseen.mail_what_is_due)

    if server := settings.imap_server:
        mailbox = Mailbox(server, access_token_for(server, settings))
        own_addresses = {fold_case(each or "") for each in (settings.sender[1], server.user)}
        inlet = Inlet(core, own_addresses, settings.mail_replies_per_day)
        poller = Poller(core.database, mailbox, inlet)
        service.every(settings.mail_poll_seconds, poller.poll)
        service.every(3600, poller.forget_old_receipts)
        service.on_stop.append(mailbox.close)
        core.app.include_router(confirmation_routes(core, settings.chat_shop_name))
    return outlet
