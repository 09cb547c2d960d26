"""As much of WooCommerce as the connector needs, on loopback, with switchable faults."""

import asyncio
import hmac
import json
from base64 import b64encode
from collections import defaultdict
from contextlib import asynccontextmanager
from datetime import timedelta
from decimal import Decimal
from itertools import count

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, PlainTextResponse

from countersign_contracts.base import now
from tests.support.shop import ADA
from tests.support.stripe_stand_in import on_loopback

KEY, SECRET = "ck_stand_in", "cs_stand_in"
HOME = {"address_1": "5 Fir Road", "city": "Salem", "postcode": "97301", "country": "US"}
CANNOT_REFUND = "woocommerce_rest_cannot_create_order_refund"


def gmt(days_ago=0):
    return f"{now() - timedelta(days=days_ago):%Y-%m-%dT%H:%M:%S}"


def item(id, name, total, quantity=1, tax="0.00", **fields):
    taxes = [{"id": 1, "total": tax}] if Decimal(tax) else []
    amounts = {"subtotal": total, "subtotal_tax": tax, "total": total, "total_tax": tax}
    plain = {"product_id": 0, "variation_id": 0, "sku": "", "meta_data": [], "taxes": taxes}
    return {"id": id, "name": name, "quantity": quantity} | amounts | plain | fields


def order(id, *items, status="completed", email=ADA, **fields):
    """With no items, it has a lamp and a rug."""
    items = list(items) or [item(id * 10, "Lamp", "40.00"), item(id * 10 + 1, "Rug", "60.00")]
    shipping, fees = fields.get("shipping_lines", []), fields.get("fee_lines", [])
    when = gmt(days_ago=3)
    return {
        "id": id,
        "number": str(id),
        "status": status,
        "currency": "USD",
        "total": _sum([*items, *shipping, *fees], "total", "total_tax"),
        "shipping_total": _sum(shipping, "total"),
        "shipping_tax": _sum(shipping, "total_tax"),
        "billing": HOME | {"email": email},
        "shipping": HOME | {"first_name": "Ada"},
        "payment_method": "stripe",
        "transaction_id": f"ch_{id}",
        "line_items": items,
        "date_completed_gmt": when if status == "completed" else None,
        **dict.fromkeys(("date_created_gmt", "date_modified_gmt", "date_paid_gmt"), when),
    } | fields


def _sum(items, *fields):
    return str(sum(Decimal(each[field]) for each in items for field in fields))


class _Error(Exception):
    def __init__(self, status, code, message="Something is wrong."):
        self.response = JSONResponse({"code": code, "message": message}, status)


class WooCommerceStandIn:
    def __init__(self):
        self.orders, self.products, self.webhooks = {}, {}, {}
        self.variations, self.refunds = defaultdict(list), defaultdict(list)
        """By their product's or order's id."""
        self.paid = []
        """The gateway's own record: the order's id, the amount and the reason."""
        self.tax_rates = {}
        """By the city that goods go to. An edit works the goods' tax out again, if it has one."""
        self.calls, self.url = [], None
        self.down, self.slow_seconds = False, 0
        self.throttled_calls = 0
        self.read_only = self.drops_authorization = False
        self.before_answering = lambda method, path, query: None
        self.next_fault = None
        """For one write: `silent`, `500` or `gateway error`, then `before acting` or `after
        acting`. Or `throttled`, or `dies at the gateway`, which leaves the record."""
        self._ids, self._closing = count(900_000), asyncio.Event()

    @asynccontextmanager
    async def running(self):
        app = FastAPI()
        app.add_api_route("/wp-json/wc/v3/{path:path}", self._serve, methods=["GET", "POST", "PUT"])
        async with on_loopback(app) as self.url:
            try:
                yield self
            finally:
                self._closing.set()

    @property
    def settings(self):
        return {"woocommerce_url": self.url, "woocommerce_key": KEY, "woocommerce_secret": SECRET}

    @property
    def amounts(self):
        return [amount for _, amount, _ in self.paid]

    @property
    def money_sent(self):
        return [(self.orders[id]["number"], amount, reason) for id, amount, reason in self.paid]

    def place(self, documented):
        """A delivered order in the format of an order file."""
        items = []
        for line in documented["lines"]:
            id, categories = next(self._ids), [{"name": line.get("category", "")}]
            self.sell(id, line["name"], categories=categories)
            items.append(item(id, line["name"], line["unit_price"], product_id=id))
        known = {"number": documented["id"], "email": documented["customer_email"]}
        self.add(order(next(self._ids), *items, **known))

    def add(self, *orders):
        self.orders |= {each["id"]: each for each in orders}

    def change(self, id, **fields):
        self.orders[id] |= fields | {"date_modified_gmt": gmt()}

    def sell(self, id, name, sizes=(), **fields):
        """`sizes` gives each variation's id, option and price."""
        self.variations[id] = [
            {"id": n, "price": price, "attributes": [{"name": "Size", "option": size}]}
            for n, size, price in sizes
        ]
        listed = {"variations": [n for n, *_ in sizes], "date_modified_gmt": gmt()}
        self.products[id] = {"id": id, "name": name, "price": "10"} | listed | fields

    def refund(self, id, amount, line_items=(), reason="", **sent):
        """Called directly, it is a refund made in the shop's admin pages."""
        refund = self._record(id, amount, line_items, reason, **sent)
        self.paid.append((id, amount, reason))
        refund["refunded_payment"] = True
        self.change(id, **{} if self._left_of(id) > 0 else {"status": "refunded"})
        return refund

    async def notify(self, refunds, topic, subject, secret=SECRET):
        body = json.dumps(subject).encode()
        headers = {
            "X-WC-Webhook-Topic": topic,
            "X-WC-Webhook-Signature": b64encode(hmac.digest(secret.encode(), body, "sha256")),
            "Authorization": "",
        }
        return await refunds.internal.post("/webhooks/woocommerce", content=body, headers=headers)

    async def _serve(self, path: str, request: Request):
        method, query = request.method, dict(request.query_params)
        sent = await request.json() if method != "GET" else None
        await asyncio.sleep(self.slow_seconds)
        self.calls.append((method, path, query))
        self.before_answering(method, path, query)
        if self.down:
            return PlainTextResponse("<h1>Briefly unavailable</h1>", 503)
        if self.throttled_calls:
            self.throttled_calls -= 1
            return PlainTextResponse("Slow down", 429, {"Retry-After": "0"})
        try:
            self._authorise(request)
            if method == "GET":
                return self._read(path, query)
            return await self._write_with_faults(method, path, sent)
        except _Error as error:
            return error.response

    def _authorise(self, request):
        basic = f"Basic {b64encode(f'{KEY}:{SECRET}'.encode()).decode()}"
        in_header = request.headers.get("Authorization") == basic and not self.drops_authorization
        in_url = [request.query_params.get(f"consumer_{part}") for part in ("key", "secret")]
        if not in_header and in_url != [KEY, SECRET]:
            raise _Error(401, "woocommerce_rest_cannot_view", "Sorry, you cannot list resources.")
        if self.read_only and request.method != "GET":
            words = "The API key provided does not have write permissions."
            raise _Error(401, "woocommerce_rest_authentication_error", words)

    def _read(self, path, query):
        match path.split("/"):
            case ["orders"]:
                listed = [each for each in self.orders.values() if each["status"] != "trash"]
                return self._page(listed, query, self._shown)
            case ["orders", id]:
                return JSONResponse(self._shown(self._order(id)))
            case ["orders", id, "refunds"]:
                return self._page(self.refunds[int(id)], query)
            case ["products" | "webhooks" as kind]:
                return self._page(getattr(self, kind).values(), query)
            case ["products", id, "variations"]:
                return self._page(self.variations[int(id)], query)
            case ["data", "currencies", "current"]:
                return JSONResponse({"code": "USD"})
        raise _Error(404, "rest_no_route")

    def _page(self, found, query, show=dict):
        size, number = int(query.get("per_page", 10)), int(query.get("page", 1))
        if size > 100:
            raise _Error(400, "rest_invalid_param")
        if after := query.get("modified_after"):
            assert query["dates_are_gmt"] == "true"
            found = [each for each in found if each["date_modified_gmt"] > after]
        if "include" in query:
            found = [each for each in found if str(each["id"]) in query["include"].split(",")]
        found = sorted(found, key=lambda each: each["id"], reverse=query.get("order") != "asc")
        headers = {"X-WP-Total": str(len(found)), "X-WP-TotalPages": str(-(-len(found) // size))}
        start = int(query.get("offset", (number - 1) * size))
        return JSONResponse(list(map(show, found[start:][:size])), 200, headers)

    def _shown(self, order):
        totals = [{"id": r["id"], "total": f"-{r['amount']}"} for r in self.refunds[order["id"]]]
        return order | {"refunds": totals}

    def _order(self, id):
        if int(id) not in self.orders:
            raise _Error(404, "woocommerce_rest_shop_order_invalid_id", "Invalid ID.")
        return self.orders[int(id)]

    async def _write_with_faults(self, method, path, sent):
        fault, self.next_fault = self.next_fault or "", None
        if fault == "throttled":
            return PlainTextResponse("Slow down", 429, {"Retry-After": "1"})
        if fault == "dies at the gateway":
            self._record(int(path.split("/")[1]), **sent)
        elif fault == "gateway error after acting":
            self.paid.append((int(path.split("/")[1]), sent["amount"], sent["reason"]))
        elif not fault.endswith("before acting"):
            answer = self._write(method, path, sent)
        if fault.startswith("gateway error"):
            raise _Error(500, CANNOT_REFUND, "<b>The gateway</b> timed out.")
        if fault.startswith("silent"):
            await self._closing.wait()
        return PlainTextResponse("<p>Critical error</p>", 500) if fault else JSONResponse(answer)

    def _write(self, method, path, sent):
        match method, *path.split("/"):
            case "POST", "orders", "batch":
                return []
            case "POST", "orders", id, "refunds":
                if Decimal(sent["amount"]) > self._left_of(self._order(id)["id"]):
                    raise _Error(500, CANNOT_REFUND, "Invalid refund amount.")
                return self.refund(int(id), **sent)
            case "PUT", "orders", id:
                return self._update(self._order(id), sent)
            case "POST", "webhooks":
                id = next(self._ids)
                return self.webhooks.setdefault(id, sent | {"id": id})
            case "PUT", "webhooks", id:
                self.webhooks[int(id)] |= sent
                return self.webhooks[int(id)]
        raise _Error(404, "rest_no_route")

    def _update(self, order, sent):
        changes = {each["id"]: each for each in sent.get("line_items", [])}
        if changes.keys() - {each["id"] for each in order["line_items"]}:
            raise _Error(400, "woocommerce_rest_invalid_item_id")
        self.change(
            order["id"],
            status=sent.get("status", order["status"]),
            shipping=order["shipping"] | sent.get("shipping", {}),
            line_items=[each | changes.get(each["id"], {}) for each in order["line_items"]],
            meta_data=order.get("meta_data", []) + sent.get("meta_data", []),
        )
        if sent.keys() & {"shipping", "line_items"}:
            self._recalculate(order)
        return self._shown(order)

    def _recalculate(self, order):
        if rate := self.tax_rates.get(order["shipping"]["city"]):
            for each in order["line_items"]:
                tax = f"{Decimal(each['total']) * Decimal(rate):.2f}"
                each.update(total_tax=tax, subtotal_tax=tax, taxes=[{"id": 1, "total": tax}])
        parts = (order.get(kind, []) for kind in ("line_items", "shipping_lines", "fee_lines"))
        order["total"] = _sum([each for part in parts for each in part], "total", "total_tax")

    def _record(self, id, amount, line_items, reason, **sent):
        goods = {each["id"] for each in self.orders[id]["line_items"]}
        lines = [
            {
                "quantity": -line["quantity"],
                "meta_data": [{"key": "_refunded_item_id", "value": str(line["id"])}],
            }
            for line in line_items
            if line["id"] in goods
        ]
        refund = {"id": next(self._ids), "amount": amount, "reason": reason, "line_items": lines}
        sent |= {"line_items": line_items}
        self.refunds[id].append(refund | {"refunded_payment": False, "sent": sent})
        return self.refunds[id][-1]

    def _left_of(self, id):
        return Decimal(self.orders[id]["total"]) - Decimal(_sum(self.refunds[id], "amount"))
