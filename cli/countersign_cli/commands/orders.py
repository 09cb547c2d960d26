"""`countersign orders`"""

import json

import click

from countersign_cli.importing import PROGRESS_EVERY, Import, import_options
from countersign_contracts.topology import REFUNDS
from countersign_refunds.orders.importing.importers import ORDERS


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
    if not job.stack:
        return job.print_dry_run(ORDERS)
    batch = ORDERS.batch(job.read(ORDERS), job.reading)
    if batch.count >= PROGRESS_EVERY:
        click.echo(f"Saving {batch.count:,} orders...", err=True)
    counts = job.stack.call(REFUNDS, "POST", "/orders/as-stored", content=batch.lines, timeout=600)
    return click.echo(json.dumps(counts) if job.as_json else ORDERS.outcome(counts))
