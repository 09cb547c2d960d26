"""WooCommerce's own product export: a row for each product, and one for each variation."""

import re
from collections.abc import Iterable

from countersign_refunds.orders.importing.layouts.goods import product_marks
from countersign_refunds.orders.importing.rows import Fields, Layout, Row, Rows

_ATTRIBUTES = range(1, 51)
_NOT_BOUGHT_HERE = {"grouped", "external"}


def _gather(rows: Iterable[Row]) -> dict[str, Rows]:
    """Each product's row, and then its variations', which name it by its SKU or as id:7."""
    products: dict[str, Rows] = {}
    by_reference: dict[str, Rows] = {}
    variations = []
    for row in rows:
        if "variation" in _types(row):
            variations.append(row)
        elif (id := _id(row)) in products:
            raise row.error("id", f"the id {id} is also in row {products[id].rows[0].number}")
        else:
            products[id] = by_reference[f"id:{id}"] = Rows(id, [row])
            if sku := row.code("sku"):
                by_reference[sku] = products[id]
    for row in variations:
        if parent := by_reference.get(row.identifier("parent")):
            parent.rows.append(row)
        else:
            _leave_out(row, "its parent is not in the file")
    return products


def _read(product: Rows, currency: str) -> Fields | None:
    parent, *variations = product.rows
    if _types(parent) & _NOT_BOUGHT_HERE:
        product.note("Grouped and external products were left out, as no order holds them.")
        return None
    if "variable" in _types(parent) and not variations:
        _leave_out(parent, "none of its variations is in the file")
        return None
    rows, name = variations or [parent], _text(parent, "name")
    gift_types = [parent.text("type")] if "gift" in _types(parent) else []
    marks = product_marks(
        name,
        [_text(parent, "category"), *gift_types],
        parent.text("tags"),
        ships=any("virtual" not in _types(row) for row in rows),
    )
    return marks | {
        "name": name,
        "final_sale": marks["final_sale"] or parent.flag("final_sale", default=False),
        "variants": [_variant(row, parent, currency) for row in rows],
    }


def _variant(row: Row, parent: Row, currency: str) -> Fields:
    """WooCommerce does not sell what has no price."""
    price = _price(row, currency)
    is_sold = price is not None and _is_published(row) and _is_published(parent)
    return {
        "id": _id(row),
        "sku": row.code("sku"),
        "options": {} if row is parent else _options(row),
        "price_minor": price or 0,
        "available": is_sold and _in_stock(parent if row.word("stock") == "parent" else row),
    }


def _options(row: Row) -> dict[str, str]:
    """An attribute with no value is one of which the variation takes any."""
    options = {}
    for number in _ATTRIBUTES:
        if f"attribute{number}" not in row.table.places:
            break
        name, value = _text(row, f"attribute{number}_name"), _text(row, f"attribute{number}")
        if value and not row.is_empty(f"attribute{number}_name"):
            options[name] = value
    return options


def _price(row: Row, currency: str) -> int | None:
    prices = ["price", "sale_price"] if _sale_is_on(row) else ["price"]
    return min(
        (row.amount(each, currency) for each in prices if not row.is_empty(each)), default=None
    )


def _sale_is_on(row: Row) -> bool:
    """A sale runs from the start of its first day to the end of its last."""
    if row.is_empty("sale_price"):
        return False
    reading = row.table.reading
    first, today, last = (
        (moment or reading.at).astimezone(reading.zone).date()
        for moment in (row.moment("sale_starts"), reading.at, row.moment("sale_ends"))
    )
    return first <= today <= last


def _is_published(row: Row) -> bool:
    """Private is 0, a draft -1 and pending 2."""
    if any(map(str.isdigit, row.text("published"))):
        return row.figure("published") == 1
    return row.flag("published", default=True)


def _in_stock(row: Row) -> bool:
    if row.word("in_stock") == "backorder":
        return True
    if not row.flag("in_stock", default=True):
        return False
    if row.is_empty("stock") or row.figure("stock") > 0:
        return True
    return row.word("backorders") == "notify" or row.flag("backorders", default=False)


def _id(row: Row) -> str:
    if not (id := row.identifier("id") or row.identifier("sku")):
        raise row.error("id", "is empty; every row needs an ID or a SKU")
    return id


def _types(row: Row) -> set[str]:
    """Such as "variation, virtual" or "variable-subscription"."""
    return set(re.findall("[a-z]+", row.text("type").lower()))


def _text(row: Row, field: str) -> str:
    return row.text(field).replace("\\,", ",").replace("&amp;", "&")


def _leave_out(row: Row, cause: str) -> None:
    sentence = f"Row {row.number}, {row.text('name')[:80]!r}, was LEFT OUT: {cause}."
    row.table.reading.troubles.append(sentence)


WOOCOMMERCE = Layout(
    name="WooCommerce's product export",
    noun="product",
    columns={
        "id": ("ID",),
        "type": ("Type",),
        "sku": ("SKU",),
        "name": ("Name",),
        "parent": ("Parent",),
        "published": ("Published",),
        "category": ("Categories",),
        "tags": ("Tags",),
        "final_sale": ("Final sale", "Meta: final_sale"),
        "price": ("Regular price",),
        "sale_price": ("Sale price",),
        "sale_starts": ("Date sale price starts",),
        "sale_ends": ("Date sale price ends",),
        "currency": ("Currency",),
        "in_stock": ("In stock?",),
        "stock": ("Stock",),
        "backorders": ("Backorders allowed?",),
        **{f"attribute{number}_name": (f"Attribute {number} name",) for number in _ATTRIBUTES},
        **{f"attribute{number}": (f"Attribute {number} value(s)",) for number in _ATTRIBUTES},
    },
    required=("type", "name", "price"),
    amounts=("price", "sale_price"),
    dates=("sale_starts", "sale_ends"),
    read=_read,
    gather=_gather,
    is_entry=lambda row: not row.is_empty("type") and not row.is_empty("name"),
)
