"""A small shop for the tests of gateway, refunds and approvals: its keys, policy and orders."""

import json
from base64 import b64encode
from datetime import timedelta
from uuid import uuid4

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import SecretStr

from countersign_approvals import app as approvals_app
from countersign_approvals.settings import ApprovalsSettings
from countersign_approvals.signing import Signer
from countersign_cli.stack.ports import free_port
from countersign_contracts.base import now
from countersign_contracts.clauses import Act, Clause
from countersign_contracts.conversation import Customer, Intent, ReplyReady, Route, Source, Turn
from countersign_contracts.dispatch import OrderIntentClassified
from countersign_contracts.refunds import (
    ActionExecute,
    ApprovalRequested,
    PayoutReported,
    RefundExecute,
    RefundSettled,
)
from countersign_contracts.team import DraftProposed
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS, RETRIEVER
from countersign_gateway import app as gateway_app
from countersign_gateway.settings import GatewaySettings
from countersign_refunds import app as refunds_app
from countersign_refunds.settings import RefundsSettings

ADA, BEN = "ada@example.com", "ben@example.com"
JWT_SECRET = "a-secret-that-is-long-enough-for-hs256"

POLICY = """
time_zone = "America/New_York"
[bookings]
tiers = [{ hours_before = 48, percent = 100 }, { hours_before = 24, percent = 50 }]
[returns]
window_days = 30
excluded_categories = ["gift_card", "perishable"]
[approval]
lead_above = { USD = "500.00" }
"""


def key_pair():
    key = Ed25519PrivateKey.generate()
    halves = key.private_bytes_raw(), key.public_key().public_bytes_raw()
    return tuple(b64encode(half).decode() for half in halves)


SIGNING_KEY, VERIFY_KEY = key_pair()


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def as_customer(email=ADA, **claims):
    claims = {"email": email, "exp": now() + timedelta(hours=1)} | claims
    return bearer(jwt.encode(claims, JWT_SECRET))


def peer(name, running, caller):
    """The settings for calling a service, or a closed port when it is not running."""
    url = str(running.internal.base_url) if running else f"http://127.0.0.1:{free_port()}"
    return {f"{name}_url": url, f"{name}_token": f"{caller}-token"}


async def start_gateway(harness, refunds=None, **settings):
    defaults = {"jwt_secret": JWT_SECRET, "rate_limit_per_minute": 0}
    defaults |= peer(REFUNDS, refunds, GATEWAY)
    return await harness.start(GATEWAY, GatewaySettings, gateway_app.build, **defaults | settings)


async def start_approvals(harness, refunds=None, gateway=None, retriever=None, **settings):
    defaults = {"signing_key": SIGNING_KEY, "audit_key": "an-audit-key-that-is-long-enough"}
    defaults |= peer(REFUNDS, refunds, APPROVALS) | peer(GATEWAY, gateway, APPROVALS)
    defaults |= peer(RETRIEVER, retriever, APPROVALS)
    settings = defaults | settings
    return await harness.start(APPROVALS, ApprovalsSettings, approvals_app.build, **settings)


async def start_refunds(harness, *orders, **settings):
    settings = {"verify_keys": VERIFY_KEY} | settings
    refunds = await harness.start(REFUNDS, RefundsSettings, refunds_app.build, **settings)
    (await refunds.internal.put("/policy", json={"toml": POLICY})).raise_for_status()
    if orders:
        (await import_orders(refunds, *orders)).raise_for_status()
    return refunds


async def import_orders(refunds, *orders):
    return await refunds.internal.post("/orders", content="\n".join(map(json.dumps, orders)))


async def reviewer(approvals, name="rae", role="lead"):
    """The headers of a new reviewer."""
    added = await approvals.internal.post("/reviewers", json={"name": name, "role": role})
    return bearer(added.raise_for_status().json()["token"])


def line(name, price, **fields):
    return {"name": name, "unit_price": price} | fields


def order(id, status, *lines, **fields):
    return {"id": id, "customer_email": ADA, "currency": "USD", "status": status} | {
        "lines": list(lines),
        **fields,
    }


def booking(id="BK-7", price="120.00", hours=100, name="Oven cleaning", **fields):
    starts_at = (now() + timedelta(hours=hours)).isoformat()
    return order(id, "scheduled", line(name, price), starts_at=starts_at, **fields)


def delivered(id, *lines, days_ago=4, **fields):
    delivered_at = (now() - timedelta(days=days_ago)).isoformat()
    return order(id, "delivered", *lines, delivered_at=delivered_at) | fields


def turn(text, email=ADA, **fields):
    defaults = {"id": uuid4(), "conversation_id": uuid4(), "asked_at": now()}
    defaults["expires_at"] = now() + timedelta(minutes=1)
    return Turn(customer=Customer(email=email), text=text, **defaults | fields)


def classified(text, route=Route.REFUND_REQUEST, act=None, **fields):
    return as_classified(turn(text, **fields), route, act)


def as_classified(turn, route=Route.REFUND_REQUEST, act=None):
    """As one clause, whose act the classifier is sure of."""
    act = act or (Act.REFUND if route is Route.REFUND_REQUEST else Act(route))
    clause = Clause(start=0, end=len(turn.text), sentence=0, acts={act: 1})
    intent = Intent(route=route, confidence=1)
    return OrderIntentClassified.of(turn, intent, clauses=[clause])


async def say(harness, text, route=Route.REFUND_REQUEST, act=None, **fields):
    """Gives refunds a classified message, and returns the reply."""
    event = classified(text, route, act, **fields)
    await harness.publish(event)
    return (await harness.event(ReplyReady, turn_id=event.turn.id)).reply


async def request_refund(harness, text="Cancel BK-7", **fields):
    reply = await say(harness, text, **fields)
    assert reply.outcome == "refund_pending", reply.text
    return await harness.event(ApprovalRequested, approval_id=reply.approval_id)


def command_for(request, key=SIGNING_KEY, **changes):
    """What approvals would send on approving the request in full. No key leaves it unsigned."""
    terms = request.model_dump(exclude={"id"}) | {"reviewer": "rae"} | changes
    command = (RefundExecute if request.is_refund else ActionExecute).model_validate(terms)
    return Signer(SecretStr(key)).sign(command) if key else command


async def approve(harness, request, **changes):
    """Plays approvals. Returns the first news of the payout."""
    await harness.publish(command_for(request, **changes))
    return await harness.event(RefundSettled, approval_id=request.approval_id)


async def report(harness, request, sent=True, **fields):
    """Plays approvals, where a person has marked the payout as sent, or called it off."""
    terms = {"approval_id": request.approval_id, "order_id": request.order_id}
    await harness.publish(PayoutReported(sent=sent, **terms, **fields))
    status = "succeeded" if sent else "failed"
    return await harness.event(RefundSettled, approval_id=request.approval_id, status=status)


def approval_request(amount_minor=12000, **fields):
    defaults = {
        "approval_id": uuid4(),
        "conversation_id": uuid4(),
        "turn_id": uuid4(),
        "order_id": "BK-7",
        "customer_email": ADA,
        "currency": "USD",
        "rule": "Booking cancelled 48 hours or more ahead: 100%",
        "breakdown": [{"label": "Oven cleaning", "amount_minor": amount_minor}],
        "policy_version": "0123456789ab",
        "required_role": "reviewer",
    }
    return ApprovalRequested(amount_minor=amount_minor, **defaults | fields)


async def payouts(refunds):
    return (await refunds.internal.get("/payouts")).raise_for_status().json()


def draft_proposal(question="Do you ship to Malta?", **fields):
    source = Source(article_id="shipping", title="Shipping", section="Where", text="All the EU.")
    draft = {"text": "Yes, we do.", "sources": [source], "confidence": 0.6, "faithfulness": 0.9}
    return DraftProposed(
        conversation_id=fields.pop("conversation_id", uuid4()),
        turn_id=uuid4(),
        customer=Customer(email=ADA),
        question=question,
        draft=draft | fields,
    )
