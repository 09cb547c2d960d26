"""What has happened to an order, in words for staff."""

from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

from countersign_contracts.language import ENGLISH, speaking
from countersign_contracts.money import format_money
from countersign_contracts.requests import Reason, Request
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.order import Line


def changes_between(then: Purchase, now: Purchase, request: Request, zone: ZoneInfo) -> list[str]:
    return _differences(*(_facts(each, zone) | _stock(each, request) for each in (then, now)))


@speaking(ENGLISH)
def cautions(purchase: Purchase) -> list[str]:
    """Why its figures cannot be taken at their word."""
    order, in_doubt = purchase.order, purchase.elsewhere.in_doubt_minor
    amounts = {
        "{} is unpaid, and nothing says for which items.": order.unpaid_minor,
        "{} was refunded outside Countersign, and nothing says for which items.": (
            purchase.unexplained_minor - in_doubt
        ),
        "The shop's records show a refund of {}, which may or may not be one that was approved "
        "here for the shop to send.": in_doubt,
    }
    return [
        *filter(None, [order.discrepancy]),
        *(text.format(format_money(n, order.currency)) for text, n in amounts.items() if n > 0),
    ]


def reasons_not_to_send(then: Purchase, now: Purchase, payout: Payout) -> list[str]:
    """Only the shop knows whether it has sent a payout yet, so a person must weigh these."""
    since = now.elsewhere.total_minor - then.elsewhere.total_minor
    request = now.request(payout.approval_id)
    rests_on_status = not request.is_refund or request.reason is Reason.NOT_RECEIVED
    reasons = {
        "The shop's records already list this refund.": any(
            refund.id == str(payout.approval_id) for refund in now.order.refunds
        ),
        f"The shop's records show {payout.money(since)} refunded since the request. Check that "
        "this is not sent twice.": since > 0,
        f"The order is now {now.status}.": rests_on_status and now.status is not then.status,
        "The payment is now disputed.": now.disputed,
        "The order now has another customer.": now.order.customer_email
        != then.order.customer_email,
        "The order's refunds now come to more than was paid.": now.balance_minor < 0,
    }
    return [
        *(reason for reason, applies in reasons.items() if applies),
        *(f"{change}." for change in _differences(_stock(then, request), _stock(now, request))),
    ]


def _differences(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return [
        f"{name}: was {before.get(name, 'none')}, now {after.get(name, 'none')}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]


def _stock(purchase: Purchase, request: Request) -> dict[str, str]:
    """Of the variants that the shop would send."""
    wanted = {line.new_variant_id or line.variant_id for line in request.terms.lines}
    return {
        f"{product.name}, {variant.label}": (
            format_money(variant.price_minor, product.currency)
            if variant.available
            else "out of stock"
        )
        for product in purchase.products
        for variant in product.variants
        if variant.id in wanted and not request.is_refund
    }


def _facts(purchase: Purchase, zone: ZoneInfo) -> dict[str, str]:
    order = purchase.order

    def money(minor: int) -> str:
        return format_money(minor, order.currency)

    def when(moment: datetime | None) -> str | None:
        return f"{moment.astimezone(zone):%Y-%m-%d %H:%M %Z}" if moment else None

    facts = {
        "Status": order.status,
        "Customer": order.customer_email,
        "Start": when(order.starts_at),
        "Dispatch": when(order.shipped_at),
        "Delivery": when(order.delivered_at),
        "Address": order.shipping_address and str(order.shipping_address),
        "Renewal": when(order.renews_at),
        "Tracking number": order.tracking_number,
        "Discount": money(order.discount_minor),
        "Shipping": money(order.shipping_minor),
        "Paid": money(order.paid_minor),
        "Payment": ", ".join(
            f"{p.method} {p.reference or ''}".strip() for p in order.payments or ()
        ),
        "Refunded elsewhere": money(purchase.elsewhere.total_minor),
        "Dispute": "open" if purchase.disputed else None,
        "Discrepancy": order.discrepancy,
    }
    names = Counter(line.name for line in order.lines)
    for id, line in order.lines_by_id.items():
        label = f"Line “{line.name}”" + (f" ({id})" if names[line.name] > 1 else "")
        facts[label] = _line(line, order.currency)
    return {name: fact for name, fact in facts.items() if fact}


def _line(line: Line, currency: str) -> str:
    worth = format_money(line.value_minor + line.tax_minor, currency)
    marks = [line.category, "final sale" if line.final_sale else None]
    return ", ".join(filter(None, [f"{line.quantity} for {worth}", *marks]))
