"""A WooCommerce product as ours."""

from collections.abc import Sequence

from countersign_refunds.orders.catalog import Product, Variant
from countersign_refunds.orders.importing.layouts.goods import product_marks
from countersign_refunds.shops.woocommerce.objects import Sellable, WooProduct, minor

NOT_BOUGHT_HERE = {"grouped", "external"}


def to_product(woo: WooProduct, variations: Sequence[Sellable], currency: str) -> Product:
    sold = variations or [woo]
    marks = product_marks(
        woo.name,
        [*(each.name for each in woo.categories), *([woo.type] if "gift" in woo.type else [])],
        ", ".join(tag.name for tag in woo.tags),
        ships=not all(each.virtual for each in sold),
    )
    return Product(
        id=str(woo.id),
        name=woo.name,
        currency=currency,
        category=marks["category"] or None,
        final_sale=marks["final_sale"] or woo.meta("final_sale") in ("yes", "true", "1", True),
        variants=tuple(_variant(each, woo, currency) for each in sold),
    )


def _variant(sold: Sellable, parent: WooProduct, currency: str) -> Variant:
    """WooCommerce does not sell what has no price."""
    is_offered = sold.price is not None and sold.status == parent.status == "publish"
    return Variant(
        id=str(sold.id),
        sku=sold.sku,
        options={each.name: each.option for each in sold.attributes if each.option},
        price_minor=max(0, minor(sold.price, currency)) if sold.price else 0,
        available=is_offered and sold.stock_status != "outofstock",
    )
