"""What has happened to an order since a refund was requested, in words for the reviewer."""

from datetime import UTC, datetime

from countersign_contracts.money import format_money
from countersign_refunds.rules.order import Line
from countersign_refunds.rules.purchase import Purchase


def changes_between(then: Purchase, now: Purchase) -> list[str]:
    before, after = _facts(then), _facts(now)
    return [
        f"{name}: was {before.get(name, 'none')}, now {after.get(name, 'none')}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]


def _facts(purchase: Purchase) -> dict[str, str]:
    order = purchase.order

    def money(minor: int) -> str:
        return format_money(minor, order.currency)

    facts = {
        "Status": order.status,
        "Customer": order.customer_email,
        "Start": _moment(order.starts_at),
        "Delivery": _moment(order.delivered_at),
        "Tracking number": order.tracking_number,
        "Discount": money(order.discount_minor),
        "Shipping": money(order.shipping_minor),
        "Paid": money(order.paid_minor),
        "Payment": ", ".join(
            f"{p.method} {p.reference or ''}".strip() for p in order.payments or ()
        ),
        "Refunded elsewhere": money(purchase.refunded_elsewhere_minor),
        "Dispute": "open" if purchase.disputed else None,
    }
    for key, line in order.keyed_lines.items():
        repeat = key.rpartition("#")[2]
        label = f"Line “{line.name}”" + ("" if repeat == "1" else f" ({repeat})")
        facts[label] = _line(line, order.currency)
    return {name: fact for name, fact in facts.items() if fact}


def _line(line: Line, currency: str) -> str:
    worth = format_money(line.value_minor + line.tax_minor, currency)
    marks = [line.category, "final sale" if line.final_sale else None]
    return ", ".join(filter(None, [f"{line.quantity} for {worth}", *marks]))


def _moment(moment: datetime | None) -> str | None:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if moment else None
