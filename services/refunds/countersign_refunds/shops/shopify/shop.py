"""Shopify as a live shop."""

import time
from collections.abc import Mapping, Sequence
from typing import Protocol

from countersign_contracts.requests import REFUND, Reason, Request
from countersign_refunds.orders.catalog import Product
from countersign_refunds.shops.live.jobs import Absent, Job, Outcome, Unknown
from countersign_refunds.shops.live.shop import Changed, Finding, Gone, Page, ShopOrder, Unreadable
from countersign_refunds.shops.shopify import (
    address_changes,
    checks,
    exchanges,
    item_changes,
    records,
    refunds,
    signatures,
    webhooks,
)
from countersign_refunds.shops.shopify.changes import Changes
from countersign_refunds.shops.shopify.client import Client, Json, Unconfirmed
from countersign_refunds.shops.shopify.lists import gid
from countersign_refunds.shops.shopify.orders import read_order
from countersign_refunds.shops.shopify.products import PRODUCT, read_product
from countersign_refunds.shops.shopify.records import ORDER, OrderRecord

_ORDER = f"query($id: ID!) {{ order(id: $id) {{ {ORDER} }} }}"
_PRODUCTS = f"""query($ids: [ID!]!) {{
    shop {{ currencyCode }} nodes(ids: $ids) {{ ... on Product {{ {PRODUCT} }} }} }}"""
_CUSTOMER = """query($id: ID!) {
    customer(id: $id) { verifiedEmail defaultEmailAddress { emailAddress } } }"""
# These fit in one query's points even if each list costs its full length.
_ORDERS_AT_ONCE, _PRODUCTS_AT_ONCE = 5, 10


class _Steps(Protocol):
    """Makes one kind of request. A call changes the order at most once, as its last act."""

    async def carry_out(self, client: Client, job: Job, order: OrderRecord, /) -> Outcome: ...

    async def look_for(
        self, client: Client, job: Job, order: OrderRecord, /
    ) -> Outcome | Absent: ...


_KINDS: dict[str, _Steps] = {
    REFUND: refunds,
    "address_change": address_changes,
    "item_change": item_changes,
    "exchange": exchanges,
}


class Shopify:
    name, title = "shopify", "Shopify"

    def __init__(self, client: Client, domain: str, secret: str) -> None:
        self._client, self.address, self._secret = client, domain, secret
        self._orders = Changes(client, "orders", ORDER, _ORDERS_AT_ONCE)
        self._products = Changes(client, "products", PRODUCT, _PRODUCTS_AT_ONCE)

    async def changed_orders(self, cursor: str | None) -> Page[ShopOrder]:
        batch = await self._orders.after(cursor)
        items = [await self._whole(node) for node in batch.nodes]
        return Page(items, batch.cursor, batch.more, batch.remaining)

    async def changed_products(self, cursor: str | None) -> Page[Product]:
        batch = await self._products.after(cursor)
        currency = batch.shop["currencyCode"]
        items = [await read_product(self._client, node, currency) for node in batch.nodes]
        return Page(items, batch.cursor, batch.more, batch.remaining)

    async def order(self, shop_id: str) -> ShopOrder | Gone | Unreadable:
        if node := (await self._client.read(_ORDER, id=gid("Order", shop_id)))["order"]:
            return await self._whole(node)
        if checks.ALL_ORDERS in await checks.granted_scopes(self._client):
            return Gone(shop_id)
        hidden = f"Without the scope {checks.ALL_ORDERS}, an order is hidden after 60 days."
        return Unreadable(shop_id, f"It has been deleted or hidden. {hidden}")

    async def products(self, ids: Sequence[str]) -> Sequence[Product | Gone | Unreadable]:
        found: list[Product | Gone | Unreadable] = []
        for start in range(0, len(ids), _PRODUCTS_AT_ONCE):
            some = ids[start : start + _PRODUCTS_AT_ONCE]
            data = await self._client.read(_PRODUCTS, ids=[gid("Product", id) for id in some])
            currency = data["shop"]["currencyCode"]
            for id, node in zip(some, data["nodes"], strict=True):
                found.append(await read_product(self._client, node, currency) if node else Gone(id))
        return found

    def can_do(self, request: Request) -> bool:
        """Shopify's exchange is a return, and a lost parcel leaves nothing to return."""
        is_resent = request.kind == "exchange" and request.reason is Reason.NOT_RECEIVED
        return request.kind in _KINDS and not is_resent

    async def carry_out(self, job: Job, fresh: ShopOrder) -> Outcome:
        try:
            return await _KINDS[job.request.kind].carry_out(self._client, job, fresh.native)
        except Unconfirmed as error:
            return Unknown(str(error))

    async def look_for(self, job: Job, fresh: ShopOrder) -> Outcome | Absent:
        if not self.can_do(job.request):
            return Absent(proven=True)
        return await _KINDS[job.request.kind].look_for(self._client, job, fresh.native)

    def changes_in(self, headers: Mapping[str, str], body: bytes) -> Changed:
        signatures.check_webhook(self._secret, self.address, headers, body)
        return webhooks.changed_by(headers.get("x-shopify-topic", ""), body)

    async def visitor(self, proxy_query: str) -> str | None:
        """The address of whoever is signed in, if they have shown Shopify that it is theirs."""
        id = signatures.proxied_customer(self._secret, self.address, proxy_query, time.time())
        customer = id and (await self._client.read(_CUSTOMER, id=gid("Customer", id)))["customer"]
        if not customer or not customer["verifiedEmail"] or not customer["defaultEmailAddress"]:
            return None
        return str(customer["defaultEmailAddress"]["emailAddress"])

    async def subscribe(self, url: str) -> None:
        await webhooks.subscribe(self._client, url)

    async def check(self, webhook_url: str | None) -> list[Finding]:
        return await checks.findings(self._client, webhook_url)

    async def close(self) -> None:
        await self._client.close()

    async def _whole(self, node: Json) -> ShopOrder | Unreadable:
        await records.complete(self._client, node)
        return read_order(node)
