"""WooCommerce as a live shop."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from countersign_contracts.money import known_currency
from countersign_contracts.requests import Method, Request
from countersign_refunds.orders.catalog import Product
from countersign_refunds.orders.importing.record import explained
from countersign_refunds.shops.live.jobs import Absent, Job, Outcome, marked_in
from countersign_refunds.shops.live.shop import (
    AccessRefused,
    Changed,
    Finding,
    Gone,
    Item,
    Page,
    ShopOrder,
    Unavailable,
    Unreadable,
)
from countersign_refunds.shops.woocommerce import changing, paging, refunding
from countersign_refunds.shops.woocommerce.client import PAGE_SIZE, Client, Rejected
from countersign_refunds.shops.woocommerce.objects import Sellable, WooOrder, WooProduct
from countersign_refunds.shops.woocommerce.orders import NOT_ORDERS, to_order
from countersign_refunds.shops.woocommerce.products import NOT_BOUGHT_HERE, to_product
from countersign_refunds.shops.woocommerce.webhooks import Webhooks

Json = dict[str, Any]

# Fewer than the client's connections, so that a sync leaves some for customers.
READ_AT_ONCE = 3


class WooCommerce:
    name, title = "woocommerce", "WooCommerce"

    def __init__(self, client: Client, secret: str) -> None:
        self.address, self._client = client.address, client
        self._webhooks = Webhooks(client, secret)

    async def changed_orders(self, cursor: str | None) -> Page[ShopOrder]:
        return await paging.changed(self._client, "orders", cursor, self._orders_from)

    async def changed_products(self, cursor: str | None) -> Page[Product]:
        return await paging.changed(self._client, "products", cursor, self._products_from)

    async def order(self, shop_id: str) -> ShopOrder | Gone | Unreadable:
        try:
            found = await self._client.get(f"orders/{shop_id}")
        except Rejected as error:
            if error.code == "woocommerce_rest_shop_order_invalid_id":
                return Gone(shop_id)
            raise
        if not isinstance(found, dict) or str(found.get("id")) != shop_id:
            raise Unavailable("WooCommerce did not answer with the order.")
        return await self._order_from(found)

    async def products(self, ids: Sequence[str]) -> list[Product | Gone | Unreadable]:
        found: list[Json] = []
        for start in range(0, len(ids), PAGE_SIZE):
            some = ",".join(ids[start : start + PAGE_SIZE])
            found += await self._client.every("products", include=some)
        gone = set(ids) - {str(product.get("id")) for product in found}
        return [*await self._products_from(found), *map(Gone, gone)]

    def can_do(self, request: Request) -> bool:
        if request.is_refund:
            return request.terms.method is not Method.STORE_CREDIT
        return request.kind in ("address_change", "item_change")

    async def carry_out(self, job: Job, fresh: ShopOrder) -> Outcome:
        if job.request.is_refund:
            return await refunding.carry_out(self._client, job, fresh)
        return await changing.carry_out(self._client, job, fresh.native)

    async def look_for(self, job: Job, fresh: ShopOrder) -> Outcome | Absent:
        if job.request.is_refund:
            return refunding.look_for(job, fresh)
        return changing.look_for(job, fresh.native)

    def changes_in(self, headers: Mapping[str, str], body: bytes) -> Changed:
        return self._webhooks.changes_in(headers, body)

    async def subscribe(self, url: str) -> None:
        await self._webhooks.subscribe(url)

    async def check(self, webhook_url: str | None) -> list[Finding]:
        rights: dict[str, Callable[[], Awaitable[object]]] = {
            "read orders": lambda: self._client.page("orders", 1, include="0"),
            "read products": lambda: self._client.page("products", 1, include="0"),
            # An empty batch changes nothing, and needs the same permission.
            "write orders": lambda: self._client.write("POST", "orders/batch", {}),
        }
        for right, use in rights.items():
            try:
                await use()
            except AccessRefused as error:
                fix = "Keys are under WooCommerce > Settings > Advanced > REST API."
                return [Finding(False, f"The key cannot {right}. {error}", fix)]
        accepted = Finding(True, "WooCommerce accepts the key, to read and to write.")
        return [accepted, *await self._webhooks.check(webhook_url)]

    async def close(self) -> None:
        await self._client.close()

    async def _orders_from(self, found: Sequence[Json]) -> list[ShopOrder | Gone | Unreadable]:
        return await _each(self._order_from, found)

    async def _order_from(self, given: Json) -> ShopOrder | Gone | Unreadable:
        id = str(given.get("id"))
        if given.get("status") in NOT_ORDERS:
            return Gone(id)
        refunds = await self._client.every(f"orders/{id}/refunds") if given.get("refunds") else []
        try:
            woo = WooOrder.model_validate(given | {"refunds": refunds})
            order = to_order(woo)
        except ValueError as error:
            return Unreadable(id, explained(error))
        marks = {str(refund.id): marked_in(refund.reason) for refund in reversed(woo.refunds)}
        return ShopOrder(id, order, {id: mark for id, mark in marks.items() if mark}, woo)

    async def _products_from(self, found: Sequence[Json]) -> list[Product | Gone | Unreadable]:
        currency = await self._currency() if found else ""

        async def read(given: Json) -> Product | Gone | Unreadable:
            id = str(given.get("id"))
            if given.get("type") in NOT_BOUGHT_HERE:
                return Gone(id)
            varies = given.get("variations")
            variations = await self._client.every(f"products/{id}/variations") if varies else []
            try:
                sold = list(map(Sellable.model_validate, variations))
                return to_product(WooProduct.model_validate(given), sold, currency)
            except ValueError as error:
                return Unreadable(id, explained(error))

        return await _each(read, found)

    async def _currency(self) -> str:
        match await self._client.get("data/currencies/current"):
            case {"code": str(code)}:
                return known_currency(code)
        raise Unavailable("WooCommerce does not say which currency its prices are in.")


async def _each(read: Callable[[Json], Awaitable[Item]], found: Sequence[Json]) -> list[Item]:
    room = asyncio.Semaphore(READ_AT_ONCE)

    async def in_turn(given: Json) -> Item:
        async with room:
            return await read(given)

    reads = [asyncio.create_task(in_turn(given)) for given in found]
    try:
        return await asyncio.gather(*reads)
    finally:
        for each in reads:
            each.cancel()
