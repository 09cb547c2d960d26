"""A shop whose policy allows every kind of request, with a catalog."""

import json

from countersign_contracts.conversation import ReplyReady
from countersign_contracts.dispatch import RequestSubmitted
from countersign_contracts.refunds import ApprovalRequested
from countersign_contracts.requests import Request
from tests.support.shop import import_orders, line, start_refunds, turn

FULL_POLICY = """
time_zone = "America/New_York"
[bookings]
tiers = [{ hours_before = 48, percent = 100 }]
reschedule_until_hours = 24
[returns]
window_days = 30
excluded_categories = ["perishable"]
store_credit = true
instructions = "Post it to 4 Mill Lane."
[[returns.overrides]]
categories = ["audio"]
window_days = 10
restocking_percent = 20
[[returns.overrides]]
categories = ["furniture"]
refund_on = "receipt"
[[returns.overrides]]
countries = ["IE"]
refund_shipping = true
[[returns.overrides]]
placed_between = [2025-11-01, 2025-12-24]
until = 2026-01-31
[exchanges]
window_days = 50
[changes]
address = true
items = true
[claims]
window_days = 70
lost_after_days = 12
[subscriptions]
cancel = true
[approval]
lead_above = { USD = "500.00" }
second_person_above = { USD = "20.00" }
"""

HOME = {"line1": "5 Fir Road", "city": "Salem", "postal_code": "97301", "country": "US"}
OFFICE = HOME | {"line1": "80 Dock Street"}
COAT = line("Coat", "80.00", id="c", product_id="coat", variant_id="coat-m")


def coats(**prices):
    """The product. A price of None is out of stock."""
    prices = {"m": "80.00", "l": "80.00", "s": "70.00", "xl": "95.00", "xs": None} | prices
    variants = [
        {"id": f"coat-{size}", "options": {"size": size.upper()}}
        | {"price": price or "80.00", "available": price is not None}
        for size, price in prices.items()
    ]
    return {"id": "coat", "name": "Coat", "currency": "USD", "variants": variants}


def lines(*ids, **more):
    return [{"line_id": id, **more} for id in ids]


def request(kind="refund", reason="changed_mind", order_id="A-1", **terms):
    return Request(kind=kind, order_id=order_id, reason=reason, terms=terms)


def swap(size, kind="exchange", **more):
    return request(kind, lines=lines("c", new_variant_id=size and f"coat-{size}"), **more)


async def import_products(refunds, *products):
    body = "\n".join(map(json.dumps, products))
    (await refunds.internal.post("/products", content=body)).raise_for_status()


async def start_full_shop(harness, *orders, policy=FULL_POLICY, **settings):
    refunds = await start_refunds(harness, **settings)
    (await refunds.internal.put("/policy", json={"toml": policy})).raise_for_status()
    await import_products(refunds, coats())
    (await import_orders(refunds, *orders)).raise_for_status()
    return refunds


async def submit(harness, asked, **fields):
    """Plays the gateway, with a form that the customer has sent. Returns the reply."""
    event = RequestSubmitted(turn=turn("A form", **fields), request=asked)
    await harness.publish(event)
    return (await harness.event(ReplyReady, turn_id=event.turn.id)).reply


async def opened(harness, asked, **fields):
    reply = await submit(harness, asked, **fields)
    assert reply.outcome.endswith("_pending"), reply.text
    return await harness.event(ApprovalRequested, approval_id=reply.approval_id)
