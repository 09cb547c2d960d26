"""`countersign orders`"""

from pathlib import Path

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.topology import REFUNDS


@click.group("orders")
def command() -> None:
    """Load the shop's orders."""


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
def import_orders(file: Path, as_json: bool) -> None:
    """Add or update the orders in FILE. If any is wrong, none is imported."""
    counts = Stack.current().call(
        REFUNDS, "POST", "/orders", content=file.read_bytes(), timeout=600
    )
    if as_json:
        print_rows([counts], as_json)
    else:
        click.echo(f"Imported {counts['orders']:,} orders; {counts['changed']:,} new or changed.")
