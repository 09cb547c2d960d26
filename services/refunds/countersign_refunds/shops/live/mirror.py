"""Our copy of the shop. A sync, a webhook and a fresh read all store what they find here."""

import asyncio
from collections.abc import Collection, Sequence
from datetime import datetime

import structlog

from countersign_contracts.base import now
from countersign_refunds.orders.catalog import Product
from countersign_refunds.orders.order import Order
from countersign_refunds.requests import superseding
from countersign_refunds.requests.freshness import ShopIsDown
from countersign_refunds.shops.live.links import Link, Links
from countersign_refunds.shops.live.shop import Gone, LiveShop, ShopOrder, Unavailable, Unreadable
from countersign_refunds.store import orders, products
from countersign_runtime.failures import describe
from countersign_runtime.store.database import Database, UnitOfWork

log = structlog.get_logger(__name__)

OrderEntry = ShopOrder | Gone | Unreadable
ProductEntry = Product | Gone | Unreadable


class Mirror:
    def __init__(self, database: Database, shop: LiveShop) -> None:
        self._database, self._shop, self.links = database, shop, Links(shop)

    async def refresh(
        self, order_ids: Collection[str], *, owner: str | None, stock: bool, seconds: float
    ) -> bool:
        """A `Refresh`."""
        if not order_ids:
            return False
        async with self._database.reading() as db:
            links = await self.links.of(db, order_ids, owner)
        read_at = now()
        try:
            async with asyncio.timeout(seconds):
                entries = [await self._shop.order(link.shop_id) for link in links]
                sold = await self._products_in(entries) if stock else []
        except (Unavailable, TimeoutError) as error:
            log.warning("the shop could not be read", reason=describe(error))
            raise ShopIsDown(str(error) or "It did not answer in time.") from error
        await self._keep(entries, sold, read_at)
        return bool(links)

    async def read_order(self, shop_id: str, *, stock: bool = False) -> OrderEntry:
        read_at, entry = now(), await self._shop.order(shop_id)
        await self._keep([entry], await self._products_in([entry]) if stock else [], read_at)
        return entry

    async def read_products(self, ids: Sequence[str]) -> None:
        await self._keep([], await self._shop.products(ids), now())

    async def keep_orders(
        self, work: UnitOfWork, entries: Sequence[OrderEntry], read_at: datetime
    ) -> None:
        await orders.take_turn(work.db)
        latest = {entry.shop_id: entry for entry in entries}
        found = [entry for entry in latest.values() if isinstance(entry, ShopOrder)]
        known = await self.links.of(work.db, [entry.order.id for entry in found])
        holders = {link.order_id: link.shop_id for link in known}
        unlinked = {entry.order.id for entry in found} - holders.keys()
        owners = {o.id: o.customer_email for o in await orders.as_stored(work.db, unlinked)}
        for entry in found:
            if owners.get(entry.order.id) not in (None, entry.order.customer_email):
                clash = f"An imported order of another customer has the number {entry.order.id}."
                latest[entry.shop_id] = Unreadable(entry.shop_id, clash)
            elif holders.setdefault(entry.order.id, entry.shop_id) != entry.shop_id:
                clash = f"Another order also has the number {entry.order.id}."
                latest[entry.shop_id] = Unreadable(entry.shop_id, clash)
        linked = await self.links.to(work.db, latest)
        for overtaken in {link.shop_id for link in linked if link.read_at > read_at}:
            del latest[overtaken]

        found = [entry for entry in latest.values() if isinstance(entry, ShopOrder)]
        doubts = {
            link.order_id: doubt
            for link in linked
            if link.shop_id in latest and (doubt := self._doubt_about(link, latest[link.shop_id]))
        }
        doubtful = [
            order.model_copy(update={"discrepancy": doubts[order.id]})
            for order in await orders.as_stored(work.db, doubts)
        ]
        prepared = map(orders.Prepared.of, [*map(_as_kept, found), *doubtful])
        written = await orders.upsert(work.db, prepared, first_hand=True)
        await self.links.save(work.db, [Link(e.order.id, e.shop_id, read_at) for e in found])
        await self.links.note_left_out(work.db, "orders", latest, _unreadable(latest.values()))
        await superseding.reassess_waiting(work, written.revised)

    async def keep_products(self, work: UnitOfWork, entries: Sequence[ProductEntry]) -> bool:
        """True if any changed. One that has gone stays, since old orders need its category."""
        sold = {entry.id: entry for entry in entries if isinstance(entry, Product)}
        others = {entry.shop_id for entry in entries if not isinstance(entry, Product)}
        unsold = map(_sold_out, await products.with_ids(work.db, others - sold.keys()))
        prepared = list(map(products.Prepared.of, [*sold.values(), *unsold]))
        changed = await products.upsert(work.db, prepared)
        await self.links.note_left_out(work.db, "products", {*sold, *others}, _unreadable(entries))
        return changed > 0

    async def _keep(
        self, entries: Sequence[OrderEntry], sold: Sequence[ProductEntry], read_at: datetime
    ) -> None:
        if sold:
            async with self._database.transaction() as work:
                changed = await self.keep_products(work, sold)
            if changed:
                await superseding.reassess_waiting_swaps(self._database)
        if entries:
            async with self._database.transaction() as work:
                await self.keep_orders(work, entries, read_at)

    async def _products_in(self, entries: Sequence[OrderEntry]) -> Sequence[ProductEntry]:
        lines = (line for e in entries if isinstance(e, ShopOrder) for line in e.order.lines)
        ids = sorted({line.product_id for line in lines if line.product_id})
        return await self._shop.products(ids) if ids else []

    def _doubt_about(self, link: Link, entry: OrderEntry) -> str | None:
        """A stored order that the shop no longer vouches for is for a person to look at."""
        title = self._shop.title
        match entry:
            case Gone():
                return f"{title} no longer shows this order."
            case Unreadable():
                return f"It can no longer be read from {title}. {entry.reason}"
            case ShopOrder() if entry.order.id != link.order_id:
                return f"{title} now calls this order {entry.order.id}."
        return None


def _as_kept(entry: ShopOrder) -> Order:
    """Our own refunds go by their approval's id. With no payment reference, Stripe takes none."""
    order = entry.order
    first_with = {approval: id for id, approval in reversed(list(entry.ours.items()))}
    ids = {id: str(approval) for approval, id in first_with.items()}
    refunds = tuple(r.model_copy(update={"id": ids.get(r.id, r.id)}) for r in order.refunds)
    payments = order.payments and tuple(
        payment.model_copy(update={"reference": None}) for payment in order.payments
    )
    return order.model_copy(update={"refunds": refunds, "payments": payments})


def _sold_out(product: Product) -> Product:
    variants = tuple(each.model_copy(update={"available": False}) for each in product.variants)
    return product.model_copy(update={"variants": variants})


def _unreadable(entries: Collection[object]) -> list[Unreadable]:
    return [entry for entry in entries if isinstance(entry, Unreadable)]
