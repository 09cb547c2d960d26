"""An order, with every fact about its refunds. What is left to refund is derived from them."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Self
from uuid import UUID

from countersign_contracts.base import Frozen
from countersign_contracts.requests import Reason
from countersign_refunds.books.elsewhere import (
    Elsewhere,
    ProviderRefund,
    returned_elsewhere,
)
from countersign_refunds.books.export_totals import ExportTotal
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.request import (
    GRANTED,
    UNDECIDED,
    Grant,
    OpenedRequest,
    RequestState,
    Units,
)
from countersign_refunds.orders.catalog import Product
from countersign_refunds.orders.order import Line, Order, Status


class Purchase(Frozen):
    order: Order
    requests: tuple[OpenedRequest, ...] = ()
    """Oldest first."""
    payouts: tuple[Payout, ...] = ()
    provider_refunds: tuple[ProviderRefund, ...] = ()
    export_totals: tuple[ExportTotal, ...] = ()
    disputed: bool = False
    products: tuple[Product, ...] = ()
    """Those of its lines, where it is to be assessed."""

    def request(self, approval_id: UUID) -> OpenedRequest:
        return next(request for request in self.requests if request.approval_id == approval_id)

    def payout(self, approval_id: UUID) -> Payout | None:
        return next((payout for payout in self.payouts if payout.approval_id == approval_id), None)

    def product_of(self, line: Line) -> Product | None:
        return next((product for product in self.products if product.id == line.product_id), None)

    def changed(self, **fields: object) -> Self:
        """Unlike `model_copy`, it does not carry over what was derived."""
        kept = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self).model_validate(kept | fields)

    def without(self, request: OpenedRequest) -> Self:
        """As if the request were closed unpaid, so that it can be assessed afresh."""
        id, closed = request.approval_id, {"state": RequestState.SUPERSEDED}
        return self.changed(
            requests=[
                r.model_copy(update=closed) if r.approval_id == id else r for r in self.requests
            ],
            payouts=[payout for payout in self.payouts if payout.approval_id != id],
        )

    @cached_property
    def elsewhere(self) -> Elsewhere:
        return returned_elsewhere(
            self.order, self.requests, self.payouts, self.provider_refunds, self.export_totals
        )

    @cached_property
    def standing(self) -> tuple[OpenedRequest, ...]:
        """The requests that hold their units: those that wait, and those that were approved."""
        return tuple(request for request in self.requests if request.state in UNDECIDED | GRANTED)

    @property
    def undecided(self) -> list[OpenedRequest]:
        return [request for request in self.requests if request.state in UNDECIDED]

    @property
    def known_to_the_customer(self) -> list[OpenedRequest]:
        """Goodwill is staff's own idea, until it is approved."""
        return [r for r in self.requests if r.reason is not Reason.GOODWILL or r.approved_minor]

    @property
    def granted(self) -> list[OpenedRequest]:
        return [request for request in self.requests if request.state in GRANTED]

    @property
    def firm_grants(self) -> list[Grant]:
        """The refunds that another request may count on: one that waits can yet be withdrawn."""
        return [*(r.grant for r in self.granted if r.is_refund), *self.elsewhere.grants]

    @property
    def swapped(self) -> Counter[str]:
        """The units that the customer has other goods in place of."""
        return units_in(r.grant for r in self._holding if r.state in GRANTED and not r.is_refund)

    @property
    def swaps_done(self) -> list[Grant]:
        return [r.grant for r in self._holding if r.is_done and not r.is_refund]

    @cached_property
    def taken(self) -> Counter[str]:
        return units_in([*(r.grant for r in self._holding), *self.elsewhere.grants])

    @cached_property
    def remaining(self) -> Units:
        """What can still be asked for."""
        return self._left_after(self.taken)

    @cached_property
    def remaining_or_swapped(self) -> Units:
        return self._left_after(self.taken - units_in(self.swaps_done))

    @property
    def unrefunded(self) -> Units:
        """What remains, what requests still wait for, and what was swapped."""
        return self._left_after(units_in(self.firm_grants))

    @property
    def unexplained_minor(self) -> int:
        """Returned elsewhere for no known item, and not yet allowed for."""
        allowed_for = sum(request.grant.deducted_minor for request in self.granted)
        return max(0, self.elsewhere.unexplained_minor - allowed_for)

    @property
    def balance_minor(self) -> int:
        """What was paid, less all that has been returned or approved."""
        approved = sum(request.owed_minor for request in self.granted)
        return self.order.paid_minor - self.elsewhere.total_minor - approved

    @property
    def status(self) -> Status:
        """Derived from our own records, so that no import can undo a cancellation made here."""
        cancelled = units_in(request.grant for request in self.granted if request.grant.cancels)
        return self.order.status if self._left_after(cancelled) else Status.CANCELLED

    @property
    def contradicts_refunds(self) -> bool:
        """An import has since renamed or removed what was refunded, or changed the currency."""
        lines = self.order.lines_by_id
        return any(request.currency != self.order.currency for request in self.granted) or any(
            key not in lines or units > lines[key].quantity
            for key, units in units_in(self.firm_grants).items()
        )

    @property
    def _holding(self) -> list[OpenedRequest]:
        return [
            r
            for r in self.standing
            if not (r.is_done and (r.grant.frees_when_done or r.grant.rewrote_lines))
        ]

    def _left_after(self, taken: Counter[str]) -> Units:
        left = {key: line.quantity - taken[key] for key, line in self.order.lines_by_id.items()}
        return {key: units for key, units in left.items() if units > 0}


def units_in(grants: Iterable[Grant]) -> Counter[str]:
    return sum((Counter(grant.units) for grant in grants), Counter())
