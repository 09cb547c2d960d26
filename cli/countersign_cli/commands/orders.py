"""`countersign orders`"""

import gc
import json
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.money import format_money, known_currency
from countersign_contracts.topology import REFUNDS
from countersign_refunds.orders.importing.files import read_file
from countersign_refunds.orders.importing.reading import DateOrder, DecimalMark, Reading
from countersign_refunds.orders.importing.record import json_line
from countersign_refunds.orders.order import Order

PROGRESS_EVERY = 10_000
_MARKS: dict[str, DecimalMark] = {"point": ".", "comma": ",", ".": ".", ",": ","}


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone such as Europe/Paris") from None


@click.group("orders")
def command() -> None:
    """Load the shop's orders."""


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2027.")
@click.option("--decimal", type=click.Choice(list(_MARKS)), help="The decimal mark, as in 1.234.")
@click.option(
    "--currency",
    type=known_currency,
    metavar="CODE",
    help="For orders that name none. [the policy's]",
)
@click.option(
    "--time-zone", type=_zone, metavar="ZONE", help="For times without an offset. [the policy's]"
)
@click.option("--dry-run", is_flag=True, help="Print what was read, and import nothing.")
@json_option
def import_orders(
    file: Path,
    date_order: DateOrder | None,
    decimal: str | None,
    currency: str | None,
    time_zone: ZoneInfo | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Add or update the orders in FILE.

    FILE is JSON Lines, JSON or a plain CSV, of which all or nothing is imported; or an export
    from Shopify, Squarespace or WooCommerce, in which a wrong order does not hold up the rest.
    """
    stack = _stack_if_running() if dry_run else Stack.current()
    policy = stack.call(REFUNDS, "GET", "/policy") if stack else {}
    zone = time_zone or _zone(policy.get("time_zone", "UTC"))
    reading = Reading(zone, date_order, _MARKS.get(decimal or ""), currency, policy.get("currency"))
    orders = _read(file, reading)
    if stack and not dry_run:
        _send(stack, orders, as_json)
    elif as_json:
        for line in [json_line(order) for order in orders]:
            click.echo(line)
    else:
        print_rows(map(_summary, orders), as_json)


def _stack_if_running() -> Stack | None:
    try:
        return Stack.current()
    except click.ClickException:
        return None


def _read(path: Path, reading: Reading) -> Iterator[Order]:
    count = 0
    gc.disable()  # it would scan the rows again and again, and they hold no cycles
    try:
        with path.open("rb") as file:
            orders = read_file(file if file.seekable() else BytesIO(file.read()), reading)
            for count, order in enumerate(orders, 1):
                if count % PROGRESS_EVERY == 0:
                    click.echo(f"Read {count:,} orders...", err=True)
                yield order
    except ValueError as error:
        raise click.ClickException(f"No order was imported: {path.name}: {error}") from None
    finally:
        gc.enable()
    for note, times in reading.notes.items():
        click.echo(f"Note: {note}" + (f" ({times:,} times)" if times > 1 else ""), err=True)
    for trouble in reading.troubles:
        click.echo(trouble, err=True)
    if not count:
        raise click.ClickException(f"{path.name} holds no order to import.")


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
