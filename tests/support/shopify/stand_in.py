"""Shopify on loopback: its tokens, its bucket of points, its signatures and switchable faults."""

import asyncio
import base64
import hmac
import json
import secrets
import time
from contextlib import asynccontextmanager
from datetime import datetime
from urllib.parse import parse_qsl, urlencode

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response
from graphql import execute_sync

from countersign_refunds.shops.shopify.client import API_VERSION
from tests.support.shopify import engine, schema
from tests.support.shopify.admin import Admin
from tests.support.shopify.books import item, number
from tests.support.stripe_stand_in import on_loopback

DOMAIN, CLIENT_ID, SECRET = "larkspur.myshopify.com", "stand-in-id", "stand-in-secret"
MOST_POINTS = 1000
_THROTTLED = {"message": "Throttled", "extensions": {"code": "THROTTLED"}}
_SERVER_ERROR = {"message": "Internal error.", "extensions": {"code": "INTERNAL_SERVER_ERROR"}}


class ShopifyStandIn(Admin):
    def __init__(self):
        super().__init__()
        self.url = None
        self.status = None
        """If set, every query gets it."""
        self.faults = {}
        """By mutation, and used once: `throttled`, `500 before acting`, `500 after acting`,
        `error after acting` or `silent after acting`."""
        self.down, self.slow_seconds = False, 0
        self.bucket, self.points, self.restore_rate = 2000, 2000, 1_000_000
        self.throttled, self.tokens_given = 0, 0
        self._tokens, self._counted_at, self._closing = set(), time.monotonic(), asyncio.Event()

    @asynccontextmanager
    async def running(self):
        await asyncio.to_thread(schema.load)
        app = FastAPI()
        app.post("/admin/oauth/access_token")(self._give_token)
        app.post(f"/admin/api/{API_VERSION}/graphql.json")(self._serve)
        async with on_loopback(app) as self.url:
            try:
                yield self
            finally:
                self._closing.set()

    @property
    def settings(self):
        return {
            "shopify_shop": DOMAIN,
            "shopify_client_id": CLIENT_ID,
            "shopify_client_secret": SECRET,
            "shopify_api_base": self.url,
        }

    @property
    def next_fault(self):
        return self.faults.get("refundCreate")

    @next_fault.setter
    def next_fault(self, fault):
        self.faults["refundCreate"] = fault

    @property
    def money_sent(self):
        return [
            (order["name"], refund["totalRefundedSet"](), refund["note"])
            for order in self.all_orders
            for refund in order["refunds"]
        ]

    def place(self, order):
        """A delivered order in our documented format."""
        items = []
        for line in order["lines"]:
            kind = line.get("category", "")
            product = self.add_product(line["name"], line["unit_price"], productType=kind)
            items.append(item(product["variants"][0]))
        made = self.add_order(*items, name=order["id"], email=order["customer_email"])
        made.deliver(at=datetime.fromisoformat(order["delivered_at"]))

    def expire_tokens(self):
        self._tokens.clear()

    def drain(self):
        self.points, self._counted_at = 0, time.monotonic()

    async def _give_token(self, request: Request):
        if self.down:
            return Response(status_code=503)
        form = dict(parse_qsl((await request.body()).decode()))
        if form != {
            "grant_type": "client_credentials",
            "client_id": CLIENT_ID,
            "client_secret": SECRET,
        }:
            return JSONResponse({"error": "invalid_client"}, 400)
        self._tokens.add(token := secrets.token_hex())
        self.tokens_given += 1
        return {"access_token": token, "scope": ",".join(self.scopes), "expires_in": 86399}

    async def _serve(self, request: Request):
        asked = await request.json()
        await asyncio.sleep(self.slow_seconds)
        if self.down or self.status:
            return Response(status_code=self.status or 503, headers={"Retry-After": "0.05"})
        if request.headers.get("X-Shopify-Access-Token") not in self._tokens:
            return JSONResponse({"errors": "[API] Invalid API key or access token"}, 401)
        document, mistakes = engine.checked(asked["query"])
        if mistakes:
            return JSONResponse({"errors": [mistake.formatted for mistake in mistakes]})
        field = document.definitions[0].selection_set.selections[0].name.value
        if self.faults.get(field) == "throttled":
            del self.faults[field]
            return JSONResponse({"errors": [_THROTTLED]} | self._cost(MOST_POINTS, None))
        points = engine.requested_points(document, asked["variables"])
        if refusal := self._refusal(points):
            return JSONResponse({"errors": [refusal]} | self._cost(points, None))
        fault = self.faults.pop(field, "")
        if fault == "500 before acting":
            return Response(status_code=500)
        result = execute_sync(
            schema.load()[0],
            document,
            context_value=self,
            variable_values=asked["variables"],
            field_resolver=engine.resolve,
        )
        self.points -= (spent := min(points, engine.actual_points(result.data)))
        if fault == "silent after acting":
            await self._closing.wait()
        if fault == "500 after acting":
            return Response(status_code=500)
        body = {"errors": [_SERVER_ERROR]} if fault else result.formatted
        return JSONResponse(body | self._cost(points, spent))

    def _refusal(self, points):
        since, self._counted_at = self._counted_at, time.monotonic()
        self.points = min(self.bucket, self.points + (self._counted_at - since) * self.restore_rate)
        if points > MOST_POINTS:
            message = f"Query cost is {points}, which exceeds the single query max cost limit."
            return {"message": message, "extensions": {"code": "MAX_COST_EXCEEDED"}}
        if points > self.points:
            self.throttled += 1
            return _THROTTLED
        return None

    def _cost(self, requested, actual):
        status = {
            "maximumAvailable": self.bucket,
            "currentlyAvailable": int(self.points),
            "restoreRate": self.restore_rate,
        }
        cost = {"requestedQueryCost": requested, "actualQueryCost": actual}
        return {"extensions": {"cost": cost | {"throttleStatus": status}}}


def webhook(topic, node, secret=SECRET, shop=DOMAIN):
    """The headers and the body of one about that order or product."""
    field = "order_id" if topic.startswith(("refunds", "fulfillments")) else "id"
    body = json.dumps({"id": 1} | {field: int(number(node))}).encode()
    signature = base64.b64encode(hmac.digest(secret.encode(), body, "sha256")).decode()
    headers = {"hmac-sha256": signature, "topic": topic, "shop-domain": shop}
    return {f"x-shopify-{name}": value for name, value in headers.items()}, body


def proxied(customer=None, secret=SECRET, age=0, **more):
    """The query that the app proxy sends on."""
    query = {
        "shop": DOMAIN,
        "logged_in_customer_id": number(customer) if customer else "",
        "path_prefix": "/apps/countersign",
        "timestamp": int(time.time()) - age,
    } | more
    signed = "".join(sorted(f"{name}={value}" for name, value in query.items()))
    signature = hmac.digest(secret.encode(), signed.encode(), "sha256").hex()
    return urlencode(query | {"signature": signature})
