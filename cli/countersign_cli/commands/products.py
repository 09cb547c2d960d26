"""`countersign products`"""

import json

import click

from countersign_cli.importing import Import, import_options
from countersign_contracts.topology import REFUNDS
from countersign_refunds.orders.importing.importers import PRODUCTS


@click.group("products")
def command() -> None:
    """Load the shop's catalog."""


@command.command("import")
@import_options
@click.option("--replace", is_flag=True, help="Also remove every product that is not in FILE.")
def import_products(job: Import, replace: bool) -> None:
    """Add or update the products in FILE, all or nothing.

    FILE is JSON Lines, JSON, or the product CSV that Shopify or WooCommerce exports.
    """
    if not job.stack:
        return job.print_dry_run(PRODUCTS)
    lines = PRODUCTS.batch(job.read(PRODUCTS), job.reading).lines
    counts = job.stack.call(
        REFUNDS, "POST", "/products", params={"replace": replace}, content=lines, timeout=600
    )
    return click.echo(json.dumps(counts) if job.as_json else PRODUCTS.outcome(counts, replace))
