"""What `orders import` and `products import` share: their options, and reading the file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from io import BytesIO
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.money import known_currency
from countersign_contracts.topology import REFUNDS
from countersign_refunds.orders.importing.importers import Importer, Item
from countersign_refunds.orders.importing.reading import (
    DECIMAL_MARKS,
    DateOrder,
    InvalidFile,
    Reading,
    known_zone,
)
from countersign_refunds.orders.importing.record import json_line

PROGRESS_EVERY = 10_000


@dataclass(frozen=True)
class Import:
    path: Path
    reading: Reading
    stack: Stack | None
    """None in a dry run."""
    as_json: bool

    def read(self, importer: Importer[Item]) -> Iterator[Item]:
        """Reports progress and every assumption on standard error."""
        with self.path.open("rb") as file:
            seekable = file if file.seekable() else BytesIO(file.read())
            try:
                for count, item in enumerate(
                    importer.read(seekable, self.path.name, self.reading), 1
                ):
                    if count % PROGRESS_EVERY == 0:
                        click.echo(f"Read {count:,} {importer.noun}s...", err=True)
                    yield item
            except InvalidFile as error:
                raise click.ClickException(str(error)) from None
        for remark in (*self.reading.assumptions, *self.reading.troubles):
            click.echo(remark, err=True)

    def print_dry_run(self, importer: Importer[Item]) -> None:
        """Nothing is printed of a file that is refused at its end."""
        items = self.read(importer)
        if self.as_json:
            for line in [json_line(item) for item in items]:
                click.echo(line)
        else:
            print_rows((row for item in items for row in importer.rows_of(item)), as_json=False)


def import_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command an `Import`, followed by any options of its own."""

    @click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
    @click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2027.")
    @click.option(
        "--decimal", type=click.Choice(list(DECIMAL_MARKS)), help="The decimal mark, as in 1.234."
    )
    @click.option(
        "--currency",
        type=known_currency,
        metavar="CODE",
        help="Where FILE names none. [the policy's]",
    )
    @click.option(
        "--time-zone",
        type=known_zone,
        metavar="ZONE",
        help="For times without an offset. [the policy's]",
    )
    @click.option("--dry-run", is_flag=True, help="Print what was read, and import nothing.")
    @json_option
    @wraps(command)
    def run(
        file: Path,
        date_order: DateOrder | None,
        decimal: str | None,
        currency: str | None,
        time_zone: ZoneInfo | None,
        dry_run: bool,
        as_json: bool,
        **own: Any,
    ) -> None:
        stack = _stack_if_running() if dry_run else Stack.current()
        policy = stack.call(REFUNDS, "GET", "/policy") if stack else {}
        zone = time_zone or known_zone(policy.get("time_zone", "UTC"))
        mark = DECIMAL_MARKS.get(decimal or "")
        reading = Reading(zone, date_order, mark, currency, policy.get("currency"))
        command(Import(file, reading, None if dry_run else stack, as_json), **own)

    return run


def _stack_if_running() -> Stack | None:
    try:
        return Stack.current()
    except click.ClickException:
        return None
