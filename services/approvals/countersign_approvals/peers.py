"""The services that approvals reads from, on their internal ports."""

from typing import NamedTuple, Self

from countersign_approvals.settings import ApprovalsSettings
from countersign_contracts.topology import GATEWAY, REFUNDS, RETRIEVER
from countersign_runtime.http.internal import Peer


class Peers(NamedTuple):
    gateway: Peer
    refunds: Peer
    retriever: Peer

    @classmethod
    def of(cls, settings: ApprovalsSettings) -> Self:
        return cls(
            Peer(GATEWAY, settings.gateway_url, settings.gateway_token),
            Peer(REFUNDS, settings.refunds_url, settings.refunds_token),
            Peer(RETRIEVER, settings.retriever_url, settings.retriever_token),
        )
