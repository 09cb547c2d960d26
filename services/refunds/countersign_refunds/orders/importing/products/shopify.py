"""Shopify's product export: a row for each variant or extra image, with the product on the first.

Shopify has renamed the columns, and both sets of names are in use.
"""

from collections import Counter

from countersign_refunds.orders.importing.layouts.goods import GIFT_CARD, product_marks
from countersign_refunds.orders.importing.rows import Fields, Layout, Row, Rows

_OPTIONS = (1, 2, 3)
_IS_SOLD = {"": True, "active": True, "unlisted": True, "draft": False, "archived": False}


def _read(product: Rows, currency: str) -> Fields:
    if not product.text("name"):
        raise product.error("name", f"is empty on every row of {product.id[:100]}")
    rows = [row for row in product.rows if _is_variant(row)]
    if not rows:
        raise product.error("price", f"is empty on every row of {product.id[:100]}")
    names = {number: product.text(f"option{number}_name") for number in _OPTIONS}
    skus, is_sold = Counter(row.code("sku") for row in rows), _is_sold(product)
    variants = []
    for row in rows:
        sku, options = row.code("sku"), _options(row, names)
        variants.append(
            {
                # The export has no ids, and a SKU may be missing or shared.
                "id": sku if sku and skus[sku] == 1 else "/".join([product.id, *options.values()]),
                "sku": sku,
                "options": options,
                "price_minor": row.amount("price", currency),
                "available": is_sold and _in_stock(row),
            }
        )
    return {"name": product.text("name"), "variants": variants} | _marks(product, rows)


def _is_variant(row: Row) -> bool:
    return not all(map(row.is_empty, ("price", "sku", "option1")))


def _options(row: Row, names: dict[int, str]) -> dict[str, str]:
    options = {
        name or f"Option {number}": value
        for number, name in names.items()
        if (value := row.text(f"option{number}")) and (name or not row.is_empty(f"option{number}"))
    }
    return {} if [value.title() for value in options.values()] == ["Default Title"] else options


def _is_sold(product: Rows) -> bool:
    if (status := product.word("status")) not in _IS_SOLD:
        raise product.error("status", f"{status[:40]!r} is not active, unlisted, draft or archived")
    return _IS_SOLD[status] and product.flag("published", default=True)


def _in_stock(row: Row) -> bool:
    if "tracker" in row.table.places and row.is_empty("tracker"):
        return True
    policy = row.word("backorders")
    if policy == "continue" or (policy != "deny" and row.flag("backorders", default=False)):
        return True
    if row.is_empty("stock"):
        row.table.reading.note("A variant whose stock the file does not give counts as available.")
        return True
    return row.figure("stock") > 0


def _marks(product: Rows, variants: list[Row]) -> Fields:
    is_gift_card = product.flag("gift_card", default=False)
    marks = product_marks(
        product.text("name"),
        [GIFT_CARD] if is_gift_card else [product.text("type"), product.text("category")],
        product.text("tags"),
        ships=any(row.flag("ships", default=True) for row in variants),
    )
    return marks | {"final_sale": marks["final_sale"] or product.flag("final_sale", default=False)}


def _is_entry(row: Row) -> bool:
    return bool(row.text("id")) and not all(map(row.is_empty, ("name", "option1", "image")))


SHOPIFY = Layout(
    name="Shopify's product export",
    noun="product",
    columns={
        "id": ("Handle", "URL handle"),
        "name": ("Title",),
        "type": ("Type", "Custom Product Type", "Product Type"),
        "category": ("Product Category", "Standardized Product Type"),
        "tags": ("Tags",),
        "published": ("Published", "Published on online store"),
        "status": ("Status",),
        "gift_card": ("Gift Card",),
        "final_sale": ("Final sale", "Final sale (product.metafields.custom.final_sale)"),
        **{f"option{number}_name": (f"Option{number} Name",) for number in _OPTIONS},
        **{f"option{number}": (f"Option{number} Value",) for number in _OPTIONS},
        "sku": ("Variant SKU", "SKU"),
        "price": ("Variant Price", "Price"),
        "currency": ("Currency",),
        "tracker": ("Variant Inventory Tracker", "Inventory tracker"),
        "stock": ("Variant Inventory Qty", "Inventory quantity"),
        "backorders": ("Variant Inventory Policy", "Continue selling when out of stock"),
        "ships": ("Variant Requires Shipping", "Requires shipping"),
        "image": ("Image Src", "Product image URL"),
    },
    required=("id", "name", "price"),
    amounts=("price",),
    dates=(),
    read=_read,
    is_entry=_is_entry,
)
