"""A new provider is a folder with a `connect` that gives a `Provider`, and a row here."""

from countersign_refunds.payouts.provider import Provider
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.settings import RefundsSettings
from countersign_refunds.shops import ledger, stripe
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database

# A payout goes to the first that takes it, and the ledger takes any.
_CONNECTORS = (stripe.connect, ledger.connect)


def connect_providers(
    service: Service, database: Database, recorder: Recorder, settings: RefundsSettings
) -> list[Provider]:
    connected = (connect(service, database, recorder, settings) for connect in _CONNECTORS)
    return [provider for provider in connected if provider]
