"""Squarespace's order export, which follows Shopify's but for a few columns."""

from dataclasses import replace

from countersign_refunds.orders.importing.layouts.shopify import SHOPIFY
from countersign_refunds.orders.importing.rows import Fields, Rows


def _read(order: Rows, currency: str) -> Fields | None:
    if 0 < order.amount("discount", currency) == order.amount("shipping", currency):
        order.doubt("The export does not say whether its discount was off the goods or shipping.")
    return SHOPIFY.read(order, currency)


SQUARESPACE = replace(
    SHOPIFY,
    name="Squarespace's export",
    # Its Subtotal may be before discounts, so it cannot tell where they fell.
    columns={
        **SHOPIFY.columns,
        "id": ("Order ID",),
        "variant": ("Lineitem variant",),
        "subtotal": (),
    },
    read=_read,
)
