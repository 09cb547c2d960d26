"""As much of Stripe as refunds need, on loopback, with its own record and switchable faults."""

import asyncio
import hashlib
import hmac
import json
import time
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from countersign_cli.stack.ports import LOOPBACK, free_port
from countersign_runtime.service import _serving
from tests.support.shop import booking

KEY, WEBHOOK_SECRET = "sk_test_stand_in", "whsec_stand_in"


@asynccontextmanager
async def on_loopback(app):
    port = free_port()
    async with _serving(app, LOOPBACK, port):
        yield f"http://{LOOPBACK}:{port}"


def paid_by_card(id="BK-7", price="120.00", reference="pi_1", **fields):
    payments = [{"method": "card", "amount": price, "reference": reference}]
    return booking(id, price, **{"payments": payments} | fields)


def _error(status, code=None, kind="invalid_request_error"):
    return status, {"error": {"type": kind, "code": code, "message": code or "Something is wrong"}}


class StripeStandIn:
    def __init__(self):
        self.charged = {}
        """Amounts by `pi_` or `ch_` reference, in Stripe's units."""
        self.currencies, self.methods = {}, {}
        """By reference. Otherwise a payment is in dollars, by card."""
        self.refunds, self.disputes, self.keys_sent = [], [], []
        self.key, self.url = KEY, None
        self.down = False
        self.slow_seconds = 0
        self.unserved = set()
        """The lists, `refunds` or `disputes`, that answer 404."""
        self.page_size = 100
        self.new_refunds = {"status": "succeeded"}
        self.next_fault = None
        """Used once: `500 before acting`, `500 after acting` or `silent after acting`."""
        self._answers, self._closing = {}, asyncio.Event()

    @asynccontextmanager
    async def running(self):
        app = FastAPI()
        app.add_api_route("/v1/{kind}", self._serve, methods=["GET", "POST"])
        app.add_api_route("/v1/{kind}/{id}", self._serve)
        async with on_loopback(app) as self.url:
            try:
                yield self
            finally:
                self._closing.set()

    @property
    def settings(self):
        return {
            "stripe_api_key": KEY,
            "stripe_api_base": self.url,
            "stripe_webhook_secret": WEBHOOK_SECRET,
            "first_retry_seconds": 0.01,
        }

    @property
    def amounts(self):
        return [refund["amount"] for refund in self.refunds]

    def expire_keys(self):
        self._answers.clear()

    def refund(self, reference, amount, **fields):
        """Called directly, it is a refund made in the dashboard."""
        made = self._on(reference, f"re_{len(self.refunds) + 1}", "refund")
        self.refunds.append(made | {"amount": amount, "metadata": {}} | self.new_refunds | fields)
        return self.refunds[-1]

    def dispute(self, reference, status="needs_response"):
        opened = self._on(reference, f"dp_{len(self.disputes) + 1}", "dispute")
        self.disputes.append(
            opened | {"status": status, "is_charge_refundable": "warning" in status}
        )
        return self.disputes[-1]

    async def notify(self, refunds, kind, subject, secret=WEBHOOK_SECRET, age=0):
        body = json.dumps({"object": "event", "type": kind, "data": {"object": subject}})
        at = int(time.time()) - age
        signature = hmac.new(secret.encode(), f"{at}.{body}".encode(), hashlib.sha256).hexdigest()
        headers = {"Stripe-Signature": f"t={at},v1={signature}", "Authorization": ""}
        return await refunds.internal.post("/webhooks/stripe", content=body, headers=headers)

    def _on(self, reference, id, kind):
        field = "payment_intent" if reference.startswith("pi_") else "charge"
        return {"id": id, "object": kind, "payment_intent": None, "charge": None, field: reference}

    def _of(self, reference, objects):
        return [o for o in objects if reference in (o["payment_intent"], o["charge"])]

    async def _serve(self, kind: str, request: Request, id: str = ""):
        form = dict(parse_qsl((await request.body()).decode()))
        await asyncio.sleep(self.slow_seconds)
        if self.down:
            status, body = _error(503, kind="api_error")
        elif request.headers.get("Authorization") != f"Bearer {self.key}":
            status, body = _error(401)
        elif id:
            status, body = self._payment(kind, id, request.query_params)
        elif request.method == "GET" and kind in {"refunds", "disputes"} - self.unserved:
            status, body = 200, self._page(getattr(self, kind), request.query_params)
        elif (request.method, kind) == ("POST", "refunds"):
            status, body = await self._once(request.headers["Idempotency-Key"], form)
        else:
            status, body = _error(404)
        return JSONResponse(body, status)

    def _payment(self, kind, id, query):
        if id not in self.charged or (kind == "payment_intents") != id.startswith("pi_"):
            return _error(404, "resource_missing")
        paid = {"id": id, "currency": self.currencies.get(id, "usd")}
        method = {"payment_method_details": {"type": self.methods.get(id, "card")}}
        charge = paid | {"object": "charge"} | method
        latest = charge if query.get("expand[0]") == "latest_charge" else "ch_latest"
        intent = paid | {"object": "payment_intent", "latest_charge": latest}
        return 200, charge if kind == "charges" else intent

    def _page(self, objects, query):
        reference = query.get("payment_intent") or query.get("charge")
        newest_first = (self._of(reference, objects) if reference else objects)[::-1]
        if after := query.get("starting_after"):
            newest_first = newest_first[[o["id"] for o in newest_first].index(after) + 1 :]
        size = min(int(query.get("limit", 10)), self.page_size)
        return {"object": "list", "data": newest_first[:size], "has_more": len(newest_first) > size}

    async def _once(self, key, form):
        self.keys_sent.append(key)
        if key in self._answers:
            first_form, answer = self._answers[key]
            return answer if form == first_form else _error(400, kind="idempotency_error")
        fault, self.next_fault = self.next_fault or "", None
        answer = None if fault == "500 before acting" else self._create(form)
        if fault.startswith("500"):
            answer = _error(500, kind="api_error")
        self._answers[key] = form, answer
        if fault == "silent after acting":
            await self._closing.wait()
        return answer

    def _create(self, form):
        reference, amount = form.get("payment_intent") or form["charge"], int(form["amount"])
        if reference not in self.charged:
            return _error(400, "resource_missing")
        disputes = self._of(reference, self.disputes)
        if any(d["status"] != "won" and not d["is_charge_refundable"] for d in disputes):
            return _error(400, "charge_disputed")
        standing = (r for r in self._of(reference, self.refunds) if r["status"] != "failed")
        if amount + sum(refund["amount"] for refund in standing) > self.charged[reference]:
            return _error(400, "amount_too_large")
        metadata = {k[9:-1]: v for k, v in form.items() if k.startswith("metadata[")}
        email = form.get("instructions_email")
        if self.methods.get(reference) == "konbini" and not email:
            return _error(400, "parameter_missing")
        return 200, dict(
            self.refund(reference, amount, metadata=metadata, instructions_email=email)
        )
