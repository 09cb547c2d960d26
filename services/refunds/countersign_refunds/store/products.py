"""The catalog."""

from collections.abc import Iterable

from sqlalchemy import bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_refunds.orders.catalog import Product, keys_of
from countersign_refunds.orders.order import Order
from countersign_refunds.store.tables import products

_WITH_A_KEY = select(products.c.document).where(products.c["keys"].overlap(bindparam("wanted")))


async def of_orders(db: AsyncConnection, orders: Iterable[Order]) -> list[Product]:
    keys = {key for order in orders for line in order.lines for key in keys_of(line)}
    found = await db.scalars(_WITH_A_KEY.order_by(products.c.id), {"wanted": list(keys)})
    return [Product.model_validate(document) for document in found]
