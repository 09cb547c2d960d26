"""The carrying out of an approved request, with any money that it sends back."""

from typing import Self
from uuid import UUID

from pydantic import AwareDatetime

from countersign_contracts.base import Frozen
from countersign_contracts.money import format_money
from countersign_contracts.refunds import PayoutStatus

LEDGER = "ledger"
"""The provider that is the shop itself."""
_UNRELEASED = (PayoutStatus.AWAITING_RETURN, PayoutStatus.HELD, PayoutStatus.FAILED)


class Payout(Frozen):
    approval_id: UUID
    order_id: str
    currency: str
    amount_minor: int
    status: PayoutStatus = PayoutStatus.HELD
    detail: str = ""
    revision: int = 0
    provider: str = LEDGER
    manual_minor: int = 0
    """The part that cannot go back to the card, such as a gift card's share."""
    reference: str | None = None
    """The provider's id for the payment."""
    provider_refund_id: str | None = None
    attempted: bool = False
    """The provider may have been asked, so the amount is fixed."""
    released_at: AwareDatetime | None = None
    due_back_at: AwareDatetime | None = None
    received_at: AwareDatetime | None = None
    """Of the goods, if it waits for them."""
    withheld_minor: int = 0
    """Approved for goods that did not come back with the others."""
    sent_at: AwareDatetime | None = None
    """When a person said that the shop had sent its part."""
    sent_reference: str | None = None
    in_shop_records: bool | None = None
    """Whether that person said that a refund in the shop's records is this one."""

    @property
    def card_minor(self) -> int:
        return self.amount_minor - self.manual_minor

    @property
    def by_hand_minor(self) -> int:
        """The part that the shop sends itself."""
        return self.amount_minor if self.provider == LEDGER else self.manual_minor

    @property
    def is_released(self) -> bool:
        return self.status not in _UNRELEASED

    @property
    def may_be_on_record(self) -> bool:
        """In the shop's books, which may not show that it has failed since."""
        return self.is_released or bool(self.provider_refund_id or self.sent_at)

    @property
    def is_to_send(self) -> bool:
        return self.status is PayoutStatus.TO_SEND

    @property
    def ids(self) -> set[str]:
        """All by which the shop or the provider may know it."""
        return set(
            filter(None, [str(self.approval_id), self.provider_refund_id, self.sent_reference])
        )

    def money(self, minor: int) -> str:
        return format_money(minor, self.currency)

    def changed(self, **fields: object) -> Self:
        return self.model_copy(update=fields)

    def lowered_to(self, minor: int) -> Self:
        withheld = max(0, self.amount_minor - minor)
        return self.changed(amount_minor=self.amount_minor - withheld, withheld_minor=withheld)

    def now(self, status: PayoutStatus, detail: str = "") -> Self:
        return self.changed(status=status, detail=detail)
