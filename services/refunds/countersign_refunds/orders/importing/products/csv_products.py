"""A CSV's products. A new kind of CSV is a module that defines a `Layout`, and a row here."""

from collections.abc import Iterator

from countersign_refunds.orders.catalog import Product
from countersign_refunds.orders.importing.products.record import ProductRecord
from countersign_refunds.orders.importing.products.shopify import SHOPIFY
from countersign_refunds.orders.importing.products.woocommerce import WOOCOMMERCE
from countersign_refunds.orders.importing.reading import InvalidFile, Reading
from countersign_refunds.orders.importing.record import explained, in_major_units
from countersign_refunds.orders.importing.table import read_table

LAYOUTS = (
    SHOPIFY,
    WOOCOMMERCE,
)


def read_products(lines: Iterator[str], reading: Reading) -> Iterator[Product]:
    """A cell that cannot be read refuses the file, or its product would keep an old price."""
    table, products = read_table(lines, LAYOUTS, reading)
    for id in list(products):
        rows = products.pop(id)
        currency = rows.currency()
        if (fields := table.layout.read(rows, currency)) is None:
            continue
        fields = in_major_units(fields | {"id": id, "currency": currency}, currency)
        try:
            yield ProductRecord.model_validate(fields).to_product()
        except ValueError as error:
            where = f"row {rows.rows[0].number}, product {id[:100]}"
            raise InvalidFile(f"{where}: {explained(error)}") from None
