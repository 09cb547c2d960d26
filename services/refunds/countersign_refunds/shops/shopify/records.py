"""An order as Shopify gives it: what is asked for, and the shape of the answer."""

from decimal import Decimal
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_camel

from countersign_contracts.base import Text
from countersign_contracts.money import Currency, to_major, to_minor
from countersign_refunds.shops.shopify.client import Client, Json
from countersign_refunds.shops.shopify.lists import Nested, number_in

AMOUNT = "{ presentmentMoney { amount } }"
_TAXES = f"taxLines {{ priceSet {AMOUNT} }}"
_TRANSACTION = f"id kind status amountSet {AMOUNT}"

_LINES = Nested(
    "Order",
    "lineItems",
    f"""id name sku quantity currentQuantity unfulfilledQuantity requiresShipping isGiftCard
    originalUnitPriceSet {AMOUNT} discountAllocations {{ allocatedAmountSet {AMOUNT} }} {_TAXES}
    product {{ id }} variant {{ id selectedOptions {{ name value }} }}""",
    at_first=6,
    afterwards=35,
)
_SHIPPING = Nested("Order", "shippingLines", f"discountedPriceSet {AMOUNT} {_TAXES}", 2, 100)
_REFUNDED_LINES = Nested("Refund", "refundLineItems", "quantity lineItem { id }", 6, 250)
_REFUNDED_MONEY = Nested("Refund", "transactions", _TRANSACTION, 2, 100)

ORDER = f"""
    id name email processedAt updatedAt cancelledAt currencyCode presentmentCurrencyCode
    taxesIncluded displayFulfillmentStatus returnStatus
    totalPriceSet {AMOUNT} totalReceivedSet {AMOUNT} totalRefundedSet {AMOUNT}
    totalTipReceivedSet {AMOUNT} totalOutstandingSet {AMOUNT}
    originalTotalDutiesSet {AMOUNT} originalTotalAdditionalFeesSet {AMOUNT}
    shippingAddress {{
        firstName lastName company phone address1 address2 city provinceCode zip countryCodeV2 }}
    disputes {{ status }}
    transactions {{ {_TRANSACTION} gateway manualPaymentGateway parentTransaction {{ id }} }}
    fulfillments {{ status displayStatus createdAt updatedAt deliveredAt requiresShipping
        trackingInfo {{ number }} }}
    refunds {{ id note totalRefundedSet {AMOUNT} {_REFUNDED_LINES} {_REFUNDED_MONEY} }}
    {_LINES} {_SHIPPING}"""


async def complete(client: Client, order: Json) -> None:
    await _LINES.complete(client, order)
    await _SHIPPING.complete(client, order)
    for refund in order["refunds"]:
        await _REFUNDED_LINES.complete(client, refund)
        await _REFUNDED_MONEY.complete(client, refund)


def presented(bag: Json | None) -> Decimal:
    """In the currency that the customer paid in, which refunds are made in too."""
    return Decimal(bag["presentmentMoney"]["amount"] if bag else 0)


Amount = Annotated[Decimal, BeforeValidator(presented)]
Number = Annotated[str, BeforeValidator(number_in)]
NumberOf = Annotated[str, BeforeValidator(lambda node: number_in(node["id"]))]
Taxes = Annotated[
    Decimal, BeforeValidator(lambda taxes: sum(presented(tax["priceSet"]) for tax in taxes))
]
Discounts = Annotated[
    Decimal, BeforeValidator(lambda parts: sum(presented(p["allocatedAmountSet"]) for p in parts))
]


class Record(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Option(Record):
    name: Text
    value: Text


class Variant(Record):
    id: Number
    selected_options: list[Option]

    @property
    def options(self) -> dict[str, str]:
        options = {option.name: option.value for option in self.selected_options}
        return {} if options == {"Title": "Default Title"} else options


class LineItem(Record):
    id: Number
    name: Text
    sku: Text | None
    quantity: int
    """With the units that were refunded or removed, like every amount of the line."""
    current_quantity: int
    unfulfilled_quantity: int
    requires_shipping: bool
    is_gift_card: bool
    original_unit_price_set: Amount
    discount_allocations: Discounts
    tax_lines: Taxes
    product: Annotated[str | None, BeforeValidator(lambda node: node and number_in(node["id"]))]
    variant: Variant | None

    @property
    def unsent(self) -> int:
        return min(self.unfulfilled_quantity, self.current_quantity)


class ShippingLine(Record):
    discounted_price_set: Amount
    tax_lines: Taxes


class Transaction(Record):
    id: str
    kind: str
    status: str
    amount_set: Amount
    gateway: Text | None = None
    manual_payment_gateway: bool = False
    parent_transaction: dict[str, str] | None = None

    @property
    def has_failed(self) -> bool:
        return self.status in ("FAILURE", "ERROR")

    @property
    def is_payment(self) -> bool:
        return self.kind in ("SALE", "CAPTURE") and self.status == "SUCCESS"


class Tracking(Record):
    number: Text | None


class Fulfillment(Record):
    status: str
    display_status: str | None
    created_at: AwareDatetime
    updated_at: AwareDatetime
    delivered_at: AwareDatetime | None
    requires_shipping: bool
    tracking_info: list[Tracking]


class RefundedLine(Record):
    quantity: int
    line_item: NumberOf


class Refund(Record):
    id: Number
    note: str | None
    total_refunded_set: Amount
    refund_line_items: list[RefundedLine]
    transactions: list[Transaction]

    @property
    def amount(self) -> Decimal:
        """What has gone back, or is on its way."""
        if not self.transactions:
            return self.total_refunded_set
        return self._sum([each for each in self.transactions if not each.has_failed])

    @property
    def failed(self) -> Decimal:
        return self._sum([each for each in self.transactions if each.has_failed])

    @property
    def is_pending(self) -> bool:
        return any(each.status != "SUCCESS" and not each.has_failed for each in self.transactions)

    @staticmethod
    def _sum(transactions: list[Transaction]) -> Decimal:
        return sum((each.amount_set for each in transactions if each.kind == "REFUND"), Decimal(0))


class Dispute(Record):
    status: str


class OrderRecord(Record):
    id: str
    name: Text
    email: str | None
    processed_at: AwareDatetime
    updated_at: AwareDatetime
    cancelled_at: AwareDatetime | None
    currency_code: str
    presentment_currency_code: Currency
    taxes_included: bool
    display_fulfillment_status: str
    return_status: str
    total_price_set: Amount
    total_received_set: Amount
    total_refunded_set: Amount
    total_tip_received_set: Amount
    total_outstanding_set: Amount
    original_total_duties_set: Amount
    original_total_additional_fees_set: Amount
    shipping_address: dict[str, Text | None] | None
    disputes: list[Dispute]
    transactions: list[Transaction]
    fulfillments: list[Fulfillment]
    refunds: list[Refund]
    line_items: list[LineItem]
    shipping_lines: list[ShippingLine]

    @property
    def lines(self) -> dict[str, LineItem]:
        return {line.id: line for line in self.line_items}

    @property
    def is_at_the_warehouse(self) -> bool:
        """A fulfillment service has been given it, and would not hear of a change."""
        return self.display_fulfillment_status in ("IN_PROGRESS", "PENDING_FULFILLMENT")

    def minor(self, amount: Decimal) -> int:
        """Unlike most amounts, a balance can be negative."""
        size = to_minor(abs(amount), self.presentment_currency_code)
        return -size if amount < 0 else size

    def major(self, minor: int) -> str:
        return str(to_major(minor, self.presentment_currency_code))

    def money_input(self, minor: int) -> Json:
        return {"amount": self.major(minor), "currencyCode": self.presentment_currency_code}
