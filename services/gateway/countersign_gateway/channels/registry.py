"""Every channel. A new one is a row in `CHANNELS`, with its settings in `ChannelSettings`."""

from collections.abc import Callable

from countersign_gateway.channels.chatwoot.channel import open_chatwoot
from countersign_gateway.channels.chatwoot.settings import ChatwootSettings
from countersign_gateway.channels.chatwoot.threads import CHATWOOT
from countersign_gateway.channels.core import Core
from countersign_gateway.channels.email.channel import open_email
from countersign_gateway.channels.email.settings import EmailSettings
from countersign_gateway.channels.email.threads import EMAIL
from countersign_gateway.channels.web.channel import WebChat
from countersign_gateway.channels.web.settings import WebSettings
from countersign_gateway.conversations.messenger import Channel
from countersign_gateway.conversations.transcript import CHAT


class ChannelSettings(WebSettings, ChatwootSettings, EmailSettings):
    pass


# By the name that conversations are stored under. A channel that is not set up opens as None.
CHANNELS: dict[str, Callable[[Core, ChannelSettings], Channel | None]] = {
    CHAT: WebChat,
    CHATWOOT: open_chatwoot,
    EMAIL: open_email,
}
