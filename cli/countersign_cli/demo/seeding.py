"""Puts the demo shop into a running stack, through the same routes as any operator."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from countersign_cli.client import Stack
from countersign_cli.commands.payouts import every_payout
from countersign_cli.demo import CUSTOMER, homes
from countersign_cli.demo.catalog import PRODUCTS
from countersign_cli.demo.orders import Order, demo_orders
from countersign_cli.home import Home
from countersign_contracts.base import now
from countersign_contracts.topology import APPROVALS, REFUNDS

_HERE = Path(__file__).parent
# Soon after this, the bookings would start to slip out of the tiers that they show.
STALE_AFTER = timedelta(hours=6)
_REFUNDABLE = ("BK-1042", "BH-2231", "BK-1045", "BK-1043")


@dataclass(frozen=True)
class Tour:
    """What a visitor needs to walk through the refund loop."""

    reviewer: str
    password: str
    token: str
    refund_request: str


def prepare(stack: Stack, home: Home, report: Callable[[str], None]) -> Tour:
    """Seeds a home once. Later starts only bring the orders' dates up to the present."""
    dated_at = homes.read_record(home).get("dated_at")
    if dated_at is None:
        report("Opening the demo shop")
        _seed_all_but_orders(stack)
        _import(stack, home, demo_orders(now()))
    elif now() - datetime.fromisoformat(dated_at) > STALE_AFTER:
        report("Moving the demo orders' dates up to today")
        _import(stack, home, _still_as_seeded(stack))
    login = stack.call(APPROVALS, "POST", "/demo/login")
    return Tour(login["name"], login["password"], login["token"], _refund_request(stack))


def _seed_all_but_orders(stack: Stack) -> None:
    from countersign_cli.commands.articles import import_articles  # most starts never need it

    stack.call(REFUNDS, "PUT", "/policy", json={"toml": (_HERE / "policy.toml").read_text()})
    stack.call(REFUNDS, "POST", "/products", content="\n".join(map(json.dumps, PRODUCTS)))
    import_articles(stack, _HERE / "articles")


def _import(stack: Stack, home: Home, orders: list[Order]) -> None:
    if orders:
        lines = "".join(json.dumps(order) + "\n" for order in orders)
        stack.call(REFUNDS, "POST", "/orders", content=lines)
    homes.note(home, dated_at=now().isoformat())


def _still_as_seeded(stack: Stack) -> list[Order]:
    """Leaves out what was cancelled or changed."""
    acted_on = {payout["order_id"] for payout in every_payout(stack)}
    # A fresh date would undo a booking's move, or a subscription's end.
    orders = [o for o in demo_orders(now()) if o["id"] not in acted_on or _is_goods(o)]
    statuses = {email: _statuses(stack, email) for email in {o["customer_email"] for o in orders}}
    return [o for o in orders if statuses[o["customer_email"]].get(o["id"]) == o["status"]]


def _is_goods(order: Order) -> bool:
    return "shipping_address" in order


def _refund_request(stack: Stack) -> str:
    statuses = _statuses(stack, CUSTOMER)
    unused = (order_id for order_id in _REFUNDABLE if statuses.get(order_id) != "cancelled")
    return f"Please cancel {next(unused, _REFUNDABLE[0])} and refund me"


def _statuses(stack: Stack, email: str) -> dict[str, str]:
    [token] = stack.customer_tokens([email])
    orders = stack.call_as_customer(token, "GET", "/v1/orders")["items"]
    return {order["id"]: order["status"] for order in orders}
