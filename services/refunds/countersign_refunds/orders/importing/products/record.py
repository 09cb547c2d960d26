"""One product in the documented format, where prices are decimal strings in major units."""

from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field

from countersign_contracts.base import Text
from countersign_contracts.money import Currency, to_minor
from countersign_refunds.orders.catalog import Product, Variant
from countersign_refunds.orders.importing.record import Label, Options, Record, refuse_repeated_ids

MOST_VARIANTS = 5000


class VariantRecord(Record):
    id: Label
    sku: Label | None = None
    options: Options = {}
    price: Decimal
    available: bool
    metadata: Any = None


class ProductRecord(Record):
    id: Label
    name: Label
    currency: Currency
    category: Annotated[Text, Field(max_length=5000)] | None = None
    final_sale: bool = False
    variants: list[VariantRecord] = Field(min_length=1, max_length=MOST_VARIANTS)
    metadata: Any = None

    def to_product(self) -> Product:
        """Raises ValueError, naming the field, if the variants make no sense."""
        refuse_repeated_ids("variants", (variant.id for variant in self.variants))
        return Product(
            id=self.id,
            name=self.name,
            currency=self.currency,
            category=self.category,
            final_sale=self.final_sale,
            variants=tuple(self._variant(*each) for each in enumerate(self.variants)),
        )

    def _variant(self, place: int, record: VariantRecord) -> Variant:
        try:
            price = to_minor(record.price, self.currency)
        except ValueError as error:
            raise ValueError(f"variants.{place}.price: {error}") from None
        return Variant(
            id=record.id,
            sku=record.sku,
            options=record.options,
            price_minor=price,
            available=record.available,
        )
