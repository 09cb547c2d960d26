"""Wires refunds."""

from countersign_contracts.conversation import OrderIntentClassified
from countersign_contracts.refunds import ApprovalDecided, RefundExecute
from countersign_contracts.topology import GATEWAY, REFUNDS
from countersign_refunds.api.orders import customer_routes, import_routes
from countersign_refunds.api.payouts import payout_routes
from countersign_refunds.api.policy import policy_routes
from countersign_refunds.payouts.commands import Commands
from countersign_refunds.payouts.signatures import Verifier
from countersign_refunds.settings import RefundsSettings
from countersign_refunds.turns import OrderTurns, note_decision
from countersign_runtime.process import run
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def build(settings: RefundsSettings) -> Service:
    service = Service(REFUNDS, settings)
    database = Database(service, settings)

    service.bus.on(OrderIntentClassified, OrderTurns(database).handle)
    service.bus.on(ApprovalDecided, database.once(note_decision))
    service.bus.on(RefundExecute, Commands(database, Verifier(settings.verify_keys)).handle)

    service.serve_internally(import_routes(database))
    service.serve_internally(policy_routes(database))
    service.serve_internally(payout_routes(database))
    service.serve_internally(customer_routes(database), GATEWAY)
    return service


def main() -> None:
    run(REFUNDS, RefundsSettings, build)
