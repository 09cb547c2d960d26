"""Whoever carries a payout out."""

from typing import Protocol

from countersign_contracts.base import Frozen
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_runtime.store.database import UnitOfWork


class Reconciled(Frozen):
    refunds_seen: int = 0
    disputes_seen: int = 0
    problems: list[str] = []
    """Look-ups that failed. The others were still made."""


class Provider(Protocol):
    name: str
    """As it is stored on a payout."""

    async def take(self, work: UnitOfWork, purchase: Purchase, payout: Payout) -> Payout | None:
        """The payout as this provider has begun it, or None to leave it to the next one.

        The order is locked, so a call to the outside is queued here and made afterwards.
        """

    async def reconcile(self) -> Reconciled:
        """Compares our records with the provider's."""
