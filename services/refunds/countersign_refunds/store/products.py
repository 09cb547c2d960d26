"""The catalog."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Self

from pydantic_core import to_json
from sqlalchemy import bindparam, func, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_refunds.orders.catalog import Product, keys_of
from countersign_refunds.orders.order import Order
from countersign_refunds.store.tables import products

BATCH = 250
MOST_FOUND = 50

_WITH_A_KEY = select(products.c.document).where(products.c["keys"].overlap(bindparam("wanted")))
_TAKE_TURN = select(func.pg_advisory_xact_lock(func.hashtext("products.upsert")))
_UPSERT = text("""
    INSERT INTO products (id, keys, document)
    SELECT document->>'id', keys, document
    FROM json_to_recordset(CAST(:batch AS json)) AS incoming (keys text[], document json)
    ON CONFLICT (id) DO UPDATE SET keys = excluded.keys, document = excluded.document
    WHERE (products.keys, products.document::text) <> (excluded.keys, excluded.document::text)
""")
_NAMED_WITH = text("""
    SELECT document FROM products, to_tsquery('simple', :terms) AS terms
    WHERE to_tsvector('simple', document->>'name') @@ terms OR id = ANY(:ids)
    ORDER BY id = ANY(:ids) DESC, ts_rank(to_tsvector('simple', document->>'name'), terms) DESC, id
    LIMIT :most
""")
_DROP_OTHERS = text("""
    DELETE FROM products
    WHERE NOT EXISTS (SELECT FROM unnest(CAST(:ids AS text[])) AS kept WHERE kept = products.id)
""")


class Prepared(NamedTuple):
    """A product ready to write, in far less memory than its model."""

    id: str
    json: bytes

    @classmethod
    def of(cls, product: Product) -> Self:
        document = product.model_dump(exclude_defaults=True)
        return cls(product.id, to_json({"keys": sorted(product.keys), "document": document}))


async def upsert(db: AsyncConnection, incoming: Sequence[Prepared]) -> int:
    """Returns how many were new or changed. Writers take turns, so two cannot deadlock."""
    await db.execute(_TAKE_TURN)
    changed = 0
    for start in range(0, len(incoming), BATCH):
        batch = b",".join(product.json for product in incoming[start : start + BATCH]).decode()
        changed += (await db.execute(_UPSERT, {"batch": f"[{batch}]"})).rowcount
    return changed


async def drop_all_but(db: AsyncConnection, ids: Sequence[str]) -> int:
    return (await db.execute(_DROP_OTHERS, {"ids": ids})).rowcount


async def count(db: AsyncConnection) -> int:
    return await db.scalar(select(func.count()).select_from(products)) or 0


async def with_ids(db: AsyncConnection, ids: Collection[str]) -> list[Product]:
    found = await db.scalars(select(products.c.document).where(products.c.id.in_(ids)))
    return [Product.model_validate(document) for document in found]


async def of_orders(db: AsyncConnection, orders: Iterable[Order]) -> list[Product]:
    keys = {key for order in orders for line in order.lines for key in keys_of(line)}
    found = await db.scalars(_WITH_A_KEY.order_by(products.c.id), {"wanted": list(keys)})
    return [Product.model_validate(document) for document in found]


async def named_with(
    db: AsyncConnection, starts: Sequence[str], ids: Sequence[str]
) -> list[Product]:
    """Those whose names have the most words that start so, and those with the ids."""
    terms = " | ".join(f"{start}:*" for start in starts if start.isalpha())
    found = await db.scalars(_NAMED_WITH, {"terms": terms, "ids": list(ids), "most": MOST_FOUND})
    return [Product.model_validate(document) for document in found]
