"""The fields of WooCommerce's objects that are used here."""

import html
import re
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from countersign_contracts.base import Text
from countersign_contracts.money import MAX_MINOR, decimals

Gmt = Annotated[datetime, AfterValidator(lambda moment: moment.replace(tzinfo=UTC))]
Html = Annotated[Text, AfterValidator(html.unescape)]

# An order's custom field. It keeps the total that was paid, since an edit works out a new one.
PAID_FIELD = "countersign_paid"

_NOTHING = Decimal(0)


def minor(amount: Decimal, currency: str) -> int:
    """A shop may count in more decimals than its currency has."""
    if abs(amount) > MAX_MINOR:
        raise ValueError("an amount is too large")
    return int(amount.scaleb(decimals(currency)).to_integral_value(ROUND_HALF_UP))


class _Object(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value not in (None, "")}


class Meta(_Object):
    key: str = ""
    value: Any = None
    display_key: Any = None
    display_value: Any = None


class _WithMeta(_Object):
    meta_data: list[Meta] = []

    def meta(self, key: str) -> Any:
        return next((meta.value for meta in self.meta_data if meta.key == key), None)


class Tax(_Object):
    id: int
    total: Decimal = _NOTHING


class Item(_WithMeta):
    """Goods, shipping or a fee. Its `subtotal` is before coupons, and no total includes tax."""

    id: int = 0
    name: Html = ""
    product_id: int = 0
    variation_id: int = 0
    sku: Text | None = None
    quantity: int = 0
    subtotal: Decimal = _NOTHING
    subtotal_tax: Decimal = _NOTHING
    total: Decimal = _NOTHING
    total_tax: Decimal = _NOTHING
    taxes: list[Tax] = []

    def paid_minor(self, currency: str) -> int:
        return minor(self.total + self.total_tax, currency)


class Address(_Object):
    email: str = ""
    address_1: str = ""
    address_2: str = ""
    city: str = ""
    state: str = ""
    postcode: str = ""
    country: str = ""


class Refund(_Object):
    id: int
    amount: Decimal
    reason: str = ""
    refunded_payment: bool = False
    """The gateway has agreed. Without it, this is only a record."""
    line_items: list[Item] = []


class WooOrder(_WithMeta):
    id: int
    number: str | None = None
    status: Text
    currency: str
    total: Decimal
    prices_include_tax: bool = False
    date_created_gmt: Gmt | None = None
    date_modified_gmt: Gmt | None = None
    date_paid_gmt: Gmt | None = None
    date_completed_gmt: Gmt | None = None
    billing: Address = Address()
    shipping: Address = Address()
    payment_method: Text = ""
    payment_method_title: Html = ""
    shipping_total: Decimal = _NOTHING
    shipping_tax: Decimal = _NOTHING
    line_items: list[Item] = []
    shipping_lines: list[Item] = []
    fee_lines: list[Item] = []
    refunds: list[Refund] = []
    """In full. The order itself only lists their totals."""

    @property
    def total_before_edits(self) -> Decimal:
        if not (noted := str(self.meta(PAID_FIELD) or "").strip()):
            return self.total
        if not re.fullmatch(r"\d+(\.\d+)?", noted):
            raise ValueError(f"Its custom field {PAID_FIELD} is not an amount such as 12.50.")
        return Decimal(noted)


class Named(_Object):
    name: Html = ""
    option: Html = ""


class Sellable(_Object):
    """A product or one of its variations."""

    id: int
    sku: Text | None = None
    status: str = "publish"
    price: Decimal | None = None
    stock_status: str = "instock"
    virtual: bool = False
    attributes: list[Named] = []


class WooProduct(Sellable, _WithMeta):
    name: Html
    type: Text = "simple"
    categories: list[Named] = []
    tags: list[Named] = []
