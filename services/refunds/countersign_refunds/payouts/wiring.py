"""Adds payouts to the service."""

from countersign_contracts.refunds import RefundExecute
from countersign_refunds.api.payouts import payout_routes
from countersign_refunds.payouts.commands import Commands
from countersign_refunds.payouts.signatures import Verifier
from countersign_refunds.settings import RefundsSettings
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def add_payouts(service: Service, database: Database, settings: RefundsSettings) -> None:
    service.bus.on(RefundExecute, Commands(database, Verifier(settings.verify_keys)).handle)
    service.serve_internally(payout_routes(database))
