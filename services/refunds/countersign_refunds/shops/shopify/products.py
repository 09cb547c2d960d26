"""A product as Shopify gives it, turned into ours."""

from decimal import Decimal

from countersign_contracts.base import Text
from countersign_contracts.money import to_minor
from countersign_refunds.orders import catalog
from countersign_refunds.orders.importing.layouts.goods import GIFT_CARD, product_marks
from countersign_refunds.shops.live.shop import Unreadable
from countersign_refunds.shops.shopify.client import Client, Json
from countersign_refunds.shops.shopify.lists import Nested, number_in
from countersign_refunds.shops.shopify.records import Number, Record, Variant
from countersign_runtime.failures import describe

_VARIANTS = Nested(
    "Product",
    "variants",
    """id sku price availableForSale selectedOptions { name value }
    inventoryItem { requiresShipping }""",
    at_first=25,
    afterwards=250,
)
PRODUCT = f"""id title status productType tags isGiftCard category {{ fullName }}
    finalSale: metafield(namespace: "custom", key: "final_sale") {{ value }} {_VARIANTS}"""


class _Stock(Record):
    requires_shipping: bool


class _Variant(Variant):
    sku: Text | None
    price: Decimal
    available_for_sale: bool
    inventory_item: _Stock


class _Product(Record):
    id: Number
    title: Text
    status: str
    product_type: Text
    tags: list[str]
    is_gift_card: bool
    category: dict[str, Text] | None
    final_sale: dict[str, str] | None
    variants: list[_Variant]


async def read_product(client: Client, node: Json, currency: str) -> catalog.Product | Unreadable:
    await _VARIANTS.complete(client, node)
    try:
        return _product(_Product.model_validate(node), currency)
    except ValueError as error:
        return Unreadable(number_in(node["id"]), f"{node['title']}: {describe(error)}")


def _product(record: _Product, currency: str) -> catalog.Product:
    """One that is no longer sold is kept, since its marks still apply to those that were."""
    categories = [record.product_type, record.category["fullName"] if record.category else ""]
    marks = product_marks(
        record.title,
        [GIFT_CARD] if record.is_gift_card else categories,
        ", ".join(record.tags),
        ships=any(variant.inventory_item.requires_shipping for variant in record.variants),
    )
    return catalog.Product(
        id=record.id,
        name=record.title,
        currency=currency,
        category=marks["category"] or None,
        final_sale=marks["final_sale"] or record.final_sale == {"value": "true"},
        variants=tuple(
            catalog.Variant(
                id=variant.id,
                sku=variant.sku or None,
                options=variant.options,
                price_minor=to_minor(variant.price, currency),
                available=variant.available_for_sale and record.status in ("ACTIVE", "UNLISTED"),
            )
            for variant in record.variants
        ),
    )
