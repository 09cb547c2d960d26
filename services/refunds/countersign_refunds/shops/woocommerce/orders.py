"""A WooCommerce order as ours."""

from countersign_contracts.money import known_currency
from countersign_refunds.orders.importing.layouts.goods import is_tip, marks
from countersign_refunds.orders.importing.layouts.totals import (
    absorb_rounding,
    mismatch,
    set_value,
    value_of,
)
from countersign_refunds.orders.importing.record import OrderRecord, in_major_units
from countersign_refunds.orders.importing.rows import Fields
from countersign_refunds.orders.order import Order, Status
from countersign_refunds.shops.woocommerce.objects import PAID_FIELD, Item, Refund, WooOrder, minor

NOT_ORDERS = {"trash", "draft", "auto-draft", "checkout-draft"}
ON_DELIVERY = "cod"

_STATUSES = (
    dict.fromkeys(("pending", "on-hold", "processing"), Status.PENDING)
    | dict.fromkeys(("completed", "shipped", "partial-shipped"), Status.SHIPPED)
    | dict.fromkeys(("cancelled", "failed", "refunded"), Status.CANCELLED)
    | {"delivered": Status.DELIVERED}
)
_HANDED_OVER = {"completed", "delivered"}
_LONGEST_LABEL, _MOST_OPTIONS = 500, 50


def to_order(woo: WooOrder) -> Order:
    """Raises ValueError, in words for staff."""
    if not woo.billing.email:
        raise ValueError("It has no billing email address.")
    if not woo.line_items:
        raise ValueError("It has no items.")
    currency = known_currency(woo.currency)
    total, lines = minor(woo.total, currency), [_line(item, woo) for item in woo.line_items]
    tip = sum(fee.paid_minor(currency) for fee in tips(woo))
    fees = [fee.paid_minor(currency) for fee in woo.fee_lines]
    discount = -sum(fee for fee in fees if fee < 0)
    shipping = minor(woo.shipping_total + woo.shipping_tax, currency) + sum(fees) + discount - tip
    computed = sum(value_of(line) + line["tax_minor"] for line in lines) + shipping + tip - discount
    adds_up = abs(total - computed) <= len(lines) + len(fees) + 1
    if adds_up:
        absorb_rounding(lines, total - computed)
    paid = min(total, minor(woo.total_before_edits, currency))
    fields = _progress(woo) | {
        "id": woo.number or str(woo.id),
        "customer_email": woo.billing.email,
        "currency": currency,
        "lines": lines,
        "placed_at": woo.date_created_gmt,
        "updated_at": woo.date_modified_gmt,
        "shipping_address": _address(woo),
        "tracking_number": _tracking_number(woo),
        "discount_minor": discount,
        "shipping_minor": shipping,
        "tip_minor": tip,
        "refunds": [_refund(refund, woo) for refund in reversed(woo.refunds)],
        "refunded_in_all_minor": paid if woo.status == "refunded" and not woo.refunds else 0,
        "payments": [{"method": woo.payment_method or "other", "amount_minor": paid}]
        if is_paid(woo)
        else [],
        "discrepancy": _doubt(woo) if adds_up else mismatch(total, computed, currency),
    }
    return OrderRecord.model_validate(in_major_units(fields, currency)).to_order()


def tips(woo: WooOrder) -> list[Item]:
    return [fee for fee in woo.fee_lines if is_tip(fee.name) and fee.total > 0]


def is_paid(woo: WooOrder) -> bool:
    if woo.payment_method == ON_DELIVERY:
        return woo.status in _HANDED_OVER or woo.date_completed_gmt is not None
    if woo.status in ("pending", "failed"):
        return False
    return woo.date_paid_gmt is not None or woo.status in ("processing", *_HANDED_OVER)


def repricing(woo: WooOrder) -> str | None:
    if woo.total == woo.total_before_edits:
        return None
    return (
        f"Its total in WooCommerce is now {woo.total} {woo.currency}, but "
        f"{woo.total_before_edits} was paid. Settle that, then delete its field {PAID_FIELD}."
    )


def _line(item: Item, woo: WooOrder) -> Fields:
    """Its price is as the catalog gives it, with or without tax, so that a swap compares alike."""
    listed, tax = item.subtotal, minor(item.total_tax, woo.currency)
    if woo.prices_include_tax:
        listed, tax = item.subtotal + item.subtotal_tax, 0
    if item.quantity < 1:
        raise ValueError(f"Its line {item.name[:80]!r} has the quantity {item.quantity}.")
    line = marks(item.name) | {
        "id": str(item.id),
        "name": item.name[:_LONGEST_LABEL] or "Item",
        "product_id": str(item.product_id or ""),
        "variant_id": str(item.variation_id or item.product_id or ""),
        "sku": item.sku,
        "options": _options(item),
        "quantity": item.quantity,
        "unit_price_minor": minor(listed / item.quantity, woo.currency),
        "tax_minor": tax,
    }
    set_value(line, item.paid_minor(woo.currency) - tax)
    return line


def _options(item: Item) -> dict[str, str]:
    shown = (
        (meta.display_key or meta.key, meta.display_value or meta.value)
        for meta in item.meta_data[:_MOST_OPTIONS]
        if item.variation_id and not meta.key.startswith("_")
    )
    return {
        name: value
        for name, value in shown
        if all(isinstance(text, str) and 0 < len(text.strip()) < 100 for text in (name, value))
    }


def _progress(woo: WooOrder) -> Fields:
    """WooCommerce knows nothing of delivery, so completed means shipped."""
    status, shipped_at = _STATUSES.get(woo.status), woo.date_completed_gmt
    if shipped_at and (status is None or woo.status in ("refunded", "on-hold")):
        status = Status.SHIPPED
    if status in (Status.SHIPPED, Status.DELIVERED):
        untracked = woo.status != "partial-shipped"
        return {"status": status, "shipped_at": shipped_at, "untracked": untracked}
    return {"status": status or Status.PENDING}


def _doubt(woo: WooOrder) -> str | None:
    if woo.status not in _STATUSES:
        return f"The shop gives it the status {woo.status[:40]!r}, which is not known."
    if woo.status == "on-hold" and woo.date_paid_gmt:
        return "It was put on hold after it was paid, as gateways do for a dispute."
    return repricing(woo)


def _address(woo: WooOrder) -> Fields:
    address = woo.shipping
    return {
        "line1": address.address_1,
        "line2": address.address_2,
        "city": address.city,
        "region": address.state,
        "postal_code": address.postcode,
        "country": address.country,
    }


def _tracking_number(woo: WooOrder) -> str:
    """Where Shipment Tracking and the plugins that follow it keep one."""
    parcels = woo.meta("_wc_shipment_tracking_items")
    parcels = parcels if isinstance(parcels, list) else []
    numbers = (parcel.get("tracking_number") for parcel in parcels if isinstance(parcel, dict))
    return ", ".join(map(str, filter(None, numbers)))[:_LONGEST_LABEL]


def _refund(refund: Refund, woo: WooOrder) -> Fields:
    lines = [
        {"line_id": str(item.meta("_refunded_item_id")), "quantity": abs(item.quantity)}
        for item in refund.line_items
        if item.quantity
    ]
    on_the_order = {str(item.id) for item in woo.line_items}
    return {
        "id": str(refund.id),
        "amount_minor": abs(minor(refund.amount, woo.currency)),
        "lines": lines if all(line["line_id"] in on_the_order for line in lines) else [],
    }
