"""The shop's own to-do list: whatever no other provider takes is for a person to send or do."""

from countersign_refunds.books.payout import LEDGER, Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.payouts.provider import Provider, Reconciled
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.payouts.split import for_the_shop
from countersign_refunds.settings import RefundsSettings
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database, UnitOfWork


class Ledger:
    name = LEDGER

    async def take(self, work: UnitOfWork, purchase: Purchase, payout: Payout) -> Payout:
        return for_the_shop(purchase, payout)

    async def reconcile(self) -> Reconciled:
        return Reconciled()


def connect(_service: Service, _db: Database, _recorder: Recorder, _: RefundsSettings) -> Provider:
    return Ledger()
