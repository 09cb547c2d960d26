"""Every kind of CSV of orders. A new one is a module that defines a `Layout`, and a row here."""

from countersign_refunds.orders.importing.layouts.advanced_order_export import ADVANCED_ORDER_EXPORT
from countersign_refunds.orders.importing.layouts.plain import PLAIN
from countersign_refunds.orders.importing.layouts.shopify import SHOPIFY
from countersign_refunds.orders.importing.layouts.squarespace import SQUARESPACE
from countersign_refunds.orders.importing.layouts.webtoffee import WEBTOFFEE

LAYOUTS = (
    SHOPIFY,
    SQUARESPACE,
    ADVANCED_ORDER_EXPORT,
    WEBTOFFEE,
    PLAIN,
)
