"""`countersign orders`"""

import json
from collections.abc import Iterator
from io import BytesIO

import click

from countersign_cli.client import Stack
from countersign_cli.importing import PROGRESS_EVERY, Import, import_options, print_records
from countersign_cli.output import print_rows
from countersign_contracts.money import format_money
from countersign_contracts.topology import REFUNDS
from countersign_refunds.orders.importing.files import read_file
from countersign_refunds.orders.order import Order


@click.group("orders")
def command() -> None:
    """Load the shop's orders."""


@command.command("import")
@import_options
def import_orders(job: Import) -> None:
    """Add or update the orders in FILE.

    FILE is JSON Lines, JSON or a plain CSV, of which all or nothing is imported; or an export
    from Shopify, Squarespace or WooCommerce, in which a wrong order does not hold up the rest.
    """
    orders = job.read(read_file, "order")
    if job.stack:
        _send(job.stack, orders, job.as_json)
    elif job.as_json:
        print_records(orders)
    else:
        print_rows(map(_summary, orders), as_json=False)


def _send(stack: Stack, orders: Iterator[Order], as_json: bool) -> None:
    body, count = BytesIO(), 0
    for order in orders:
        body.write(f"{order.model_dump_json(exclude_defaults=True)}\n".encode())
        count += 1
    if count >= PROGRESS_EVERY:
        click.echo(f"Saving {count:,} orders...", err=True)
    counts = stack.call(REFUNDS, "POST", "/orders/as-stored", content=body.getvalue(), timeout=600)
    if as_json:
        click.echo(json.dumps(counts))
    else:
        click.echo(f"Imported {counts['orders']:,} orders; {counts['changed']:,} new or changed.")


def _summary(order: Order) -> dict[str, object]:
    listed = sum(refund.amount_minor for refund in order.refunds)
    refunded = max(order.refunded_minor, order.refunded_in_all_minor, listed)
    amounts = {"total": order.total_minor, "paid": order.paid_minor, "refunded": refunded}
    return {
        "id": order.id,
        "email": order.customer_email,
        "status": order.status,
        "placed": order.placed_at,
        "shipped": order.shipped_at,
        "delivered": order.delivered_at,
        "lines": len(order.lines),
    } | {name: format_money(minor, order.currency) for name, minor in amounts.items()}
