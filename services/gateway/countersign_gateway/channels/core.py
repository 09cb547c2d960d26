from dataclasses import dataclass

from fastapi import FastAPI

from countersign_gateway.conversations.messenger import Messenger
from countersign_gateway.conversations.turns import Turns
from countersign_gateway.identity.keys import OwnKeys
from countersign_gateway.identity.tokens import Tokens
from countersign_gateway.mail.mailer import Mailer
from countersign_gateway.masking.masker import Masker
from countersign_gateway.photos.album import Album
from countersign_runtime.http.internal import Peer
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


@dataclass(frozen=True)
class Core:
    """What every channel is given: it learns who wrote, masks the message and adds a turn."""

    service: Service
    app: FastAPI
    """The public port, for the channel's routes."""
    database: Database
    tokens: Tokens
    masker: Masker
    turns: Turns
    album: Album
    refunds: Peer
    keys: OwnKeys
    mailer: Mailer | None
    """None without COUNTERSIGN_SMTP_URL."""
    messenger: Messenger
