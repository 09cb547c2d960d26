"""Turns Shopify's order into ours. What does not add up is said, for a person to weigh."""

from collections import Counter
from collections.abc import Iterator

from pydantic import TypeAdapter

from countersign_contracts.base import Email
from countersign_contracts.money import format_money
from countersign_refunds.orders.importing.layouts.goods import GIFT_CARD, is_tip, marks
from countersign_refunds.orders.order import (
    Line,
    Order,
    Payment,
    RefundedLine,
    ShippingAddress,
    ShopRefund,
)
from countersign_refunds.shops.live.jobs import marked_in
from countersign_refunds.shops.live.shop import ShopOrder, Unreadable
from countersign_refunds.shops.shopify.client import Json
from countersign_refunds.shops.shopify.delivery import progress
from countersign_refunds.shops.shopify.lists import number_in
from countersign_refunds.shops.shopify.records import LineItem, OrderRecord, Refund
from countersign_runtime.failures import describe

MOST_LINES = 500
_EMAIL = TypeAdapter[str](Email)
_ADDRESS = {
    "line1": "address1",
    "line2": "address2",
    "city": "city",
    "region": "provinceCode",
    "postal_code": "zip",
    "country": "countryCodeV2",
}


def read_order(node: Json) -> ShopOrder | Unreadable:
    shop_id = number_in(node["id"])
    if not node["email"]:
        return Unreadable(shop_id, f"{node['name']}: it has no email address")
    try:
        record = OrderRecord.model_validate(node)
        order = _order(record)
    except ValueError as error:
        reason = describe(error).removeprefix("ValueError: ")
        return Unreadable(shop_id, f"{node['name']}: {reason}")
    ours = {refund.id: mark for refund in record.refunds if (mark := marked_in(refund.note))}
    return ShopOrder(shop_id, order, ours, record)


def is_tip_line(item: LineItem) -> bool:
    return not item.variant and not item.requires_shipping and is_tip(item.name)


def _order(record: OrderRecord) -> Order:
    goods = [item for item in record.line_items if item.quantity and not is_tip_line(item)]
    refunds = [refund for refund in record.refunds if not _only_removes(refund)]
    kept = _units_kept(goods, refunds)
    if record.cancelled_at or not any(kept.values()):
        kept, refunds = {item.id: item.quantity for item in goods}, record.refunds
    lines = tuple(_line(record, item, kept[item.id]) for item in goods if kept[item.id])
    if not 1 <= len(lines) <= MOST_LINES:
        raise ValueError(f"it has {len(lines)} lines, and an order may have 1 to {MOST_LINES}")
    address = record.shipping_address
    order = Order(
        id=record.name,
        customer_email=_EMAIL.validate_python(record.email),
        currency=record.presentment_currency_code,
        lines=lines,
        placed_at=record.processed_at,
        updated_at=record.updated_at,
        shipping_address=ShippingAddress(**{k: address[v] or None for k, v in _ADDRESS.items()})
        if address
        else None,
        shipping_minor=_shipping(record),
        tip_minor=_tip(record),
        refunds=tuple(_refund(record, refund, kept) for refund in refunds),
        payments=tuple(
            Payment(method=each.gateway or "card", amount_minor=record.minor(each.amount_set))
            for each in record.transactions
            if each.is_payment
        ),
        **progress(record),
    )
    removed = sum(_worth(_line(record, item, item.quantity)) for item in goods)
    removed -= sum(map(_worth, lines))
    doubts = " ".join(_doubts(record, order, removed)) or None
    settled = _without_settlements(record, order) if removed else order
    return settled.model_copy(update={"discrepancy": doubts})


def _only_removes(refund: Refund) -> bool:
    """Shopify records the units that an edit or an exchange takes away as a refund of nothing."""
    return not (refund.amount or refund.transactions or marked_in(refund.note))


def _units_kept(goods: list[LineItem], refunds: list[Refund]) -> dict[str, int]:
    """Refunded units stay on our order, and removed ones leave it."""
    refunded = Counter[str]()
    for line in (line for refund in refunds for line in refund.refund_line_items):
        refunded[line.line_item] += line.quantity
    return {
        item.id: min(item.quantity, item.current_quantity + refunded[item.id]) for item in goods
    }


def _line(record: OrderRecord, item: LineItem, units: int) -> Line:
    def share(whole: int) -> int:
        return (2 * whole * units + item.quantity) // (2 * item.quantity)

    # A product's own marks come from the catalog, which knows its type and tags.
    guessed = {} if item.product else marks(item.name, ships=item.requires_shipping)
    return Line(
        id=item.id,
        name=item.name,
        product_id=item.product,
        variant_id=item.variant.id if item.variant else None,
        sku=item.sku or None,
        options=item.variant.options if item.variant else {},
        quantity=units,
        unit_price_minor=record.minor(item.original_unit_price_set),
        discount_minor=share(record.minor(item.discount_allocations)),
        tax_minor=0 if record.taxes_included else share(record.minor(item.tax_lines)),
        category=GIFT_CARD if item.is_gift_card else guessed.get("category") or None,
        final_sale=guessed.get("final_sale"),
    )


def _worth(line: Line) -> int:
    return line.value_minor + line.tax_minor


def _shipping(record: OrderRecord) -> int:
    """With its tax, and with duties and fees."""
    extras = record.original_total_duties_set + record.original_total_additional_fees_set
    return record.minor(extras) + sum(
        record.minor(line.discounted_price_set + (0 if record.taxes_included else line.tax_lines))
        for line in record.shipping_lines
    )


def _tip(record: OrderRecord) -> int:
    tips = (
        _line(record, i, i.quantity) for i in record.line_items if i.quantity and is_tip_line(i)
    )
    return sum(map(_worth, tips)) or record.minor(record.total_tip_received_set)


def _refund(record: OrderRecord, refund: Refund, kept: dict[str, int]) -> ShopRefund:
    return ShopRefund(
        id=refund.id,
        amount_minor=record.minor(refund.amount),
        lines=tuple(
            RefundedLine(line_id=line.line_item, quantity=line.quantity)
            for line in refund.refund_line_items
            if line.quantity and kept.get(line.line_item)
        ),
    )


def _without_settlements(record: OrderRecord, order: Order) -> Order:
    """Money that staff gave back for removed units was never paid for what is left.

    So it comes off the payments, where as a refund it would be deducted from the next one.
    """
    ours = {refund.id for refund in record.refunds if marked_in(refund.note)}
    overpaid = order.paid_minor - order.total_minor
    overpaid -= sum(r.amount_minor for r in order.refunds if r.id in ours and not r.lines)
    refunds, settled = [], 0
    for refund in order.refunds:
        is_loose = not refund.lines and refund.id not in ours
        part = max(0, min(refund.amount_minor, overpaid - settled)) if is_loose else 0
        settled += part
        if not part or part < refund.amount_minor:
            refunds.append(refund.model_copy(update={"amount_minor": refund.amount_minor - part}))
    payments = []
    for payment in order.payments or ():
        part = min(payment.amount_minor, settled)
        settled -= part
        payments.append(payment.model_copy(update={"amount_minor": payment.amount_minor - part}))
    return order.model_copy(update={"refunds": tuple(refunds), "payments": tuple(payments)})


def _doubts(record: OrderRecord, order: Order, removed_minor: int) -> Iterator[str]:
    def money(minor: int) -> str:
        return format_money(minor, order.currency)

    total, received = record.minor(record.total_price_set), record.minor(record.total_received_set)
    if total not in (order.total_minor, order.total_minor + removed_minor):
        parts = money(order.total_minor + removed_minor)
        yield f"Shopify gives its total as {money(total)}, but its parts come to {parts}."
    if received != order.paid_minor:
        paid = money(order.paid_minor)
        yield f"Shopify has received {money(received)}, but its payments come to {paid}."
    listed = sum(refund.amount_minor for refund in order.refunds)
    if (refunded := record.minor(record.total_refunded_set)) > listed:
        yield f"Shopify has refunded {money(refunded)}, but its refunds come to {money(listed)}."
    if failed := sum(record.minor(refund.failed) for refund in record.refunds):
        yield f"A refund of {money(failed)} has failed at the payment gateway."
    if any(dispute.status != "WON" for dispute in record.disputes):
        yield "The payment is disputed."
    if record.return_status in ("RETURN_REQUESTED", "IN_PROGRESS"):
        yield "It has an open return in Shopify."
