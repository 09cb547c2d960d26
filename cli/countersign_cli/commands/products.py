"""`countersign products`"""

import json
from collections.abc import Iterable, Iterator

import click

from countersign_cli.client import Stack
from countersign_cli.importing import Import, import_options, print_records
from countersign_cli.output import print_rows
from countersign_contracts.money import format_money
from countersign_contracts.topology import REFUNDS
from countersign_refunds.orders.catalog import Product
from countersign_refunds.orders.importing.files import read_product_file
from countersign_refunds.orders.importing.record import json_line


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
    products = job.read(read_product_file, "product")
    if job.stack:
        _send(job.stack, products, replace, job.as_json)
    elif job.as_json:
        print_records(products)
    else:
        print_rows(_summaries(products), as_json=False)


def _send(stack: Stack, products: Iterable[Product], replace: bool, as_json: bool) -> None:
    body = b"".join(f"{json_line(product)}\n".encode() for product in products)
    counts = stack.call(
        REFUNDS, "POST", "/products", params={"replace": replace}, content=body, timeout=600
    )
    if as_json:
        click.echo(json.dumps(counts))
    else:
        removed = f", {counts['dropped']:,} removed" if replace else ""
        imported, changed = counts["products"], counts["changed"]
        click.echo(f"Imported {imported:,} products; {changed:,} new or changed{removed}.")


def _summaries(products: Iterable[Product]) -> Iterator[dict[str, object]]:
    for product in products:
        for variant in product.variants:
            yield {
                "product": product.id,
                "name": product.name,
                "variant": variant.id,
                "options": list(variant.options.values()) or None,
                "price": format_money(variant.price_minor, product.currency),
                "available": variant.available,
                "final_sale": product.final_sale,
                "category": product.category,
            }
