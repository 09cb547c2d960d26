"""What `orders import` and `products import` share: their options, and reading the file."""

import gc
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import wraps
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option
from countersign_contracts.money import known_currency
from countersign_contracts.topology import REFUNDS
from countersign_refunds.orders.catalog import Product
from countersign_refunds.orders.importing.reading import DateOrder, DecimalMark, Reading
from countersign_refunds.orders.importing.record import json_line
from countersign_refunds.orders.order import Order

PROGRESS_EVERY = 10_000
_MARKS: dict[str, DecimalMark] = {"point": ".", "comma": ",", ".": ".", ",": ","}

Item = TypeVar("Item")


@dataclass(frozen=True)
class Import:
    path: Path
    reading: Reading
    stack: Stack | None
    """None in a dry run."""
    as_json: bool

    def read(
        self, reader: Callable[[BinaryIO, Reading], Iterator[Item]], noun: str
    ) -> Iterator[Item]:
        """Reports progress and every assumption on standard error."""
        count, name = 0, self.path.name
        gc.disable()  # it would scan the rows again and again, and they hold no cycles
        try:
            with self.path.open("rb") as file:
                items = reader(file if file.seekable() else BytesIO(file.read()), self.reading)
                for count, item in enumerate(items, 1):
                    if count % PROGRESS_EVERY == 0:
                        click.echo(f"Read {count:,} {noun}s...", err=True)
                    yield item
        except ValueError as error:
            raise click.ClickException(f"No {noun} was imported: {name}: {error}") from None
        finally:
            gc.enable()
        for note, times in self.reading.notes.items():
            click.echo(f"Note: {note}" + (f" ({times:,} times)" if times > 1 else ""), err=True)
        for trouble in self.reading.troubles:
            click.echo(trouble, err=True)
        if not count:
            raise click.ClickException(f"{name} holds no {noun} to import.")


def import_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command an `Import`, followed by any options of its own."""

    @click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
    @click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2027.")
    @click.option(
        "--decimal", type=click.Choice(list(_MARKS)), help="The decimal mark, as in 1.234."
    )
    @click.option(
        "--currency",
        type=known_currency,
        metavar="CODE",
        help="Where FILE names none. [the policy's]",
    )
    @click.option(
        "--time-zone",
        type=_zone,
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
        zone = time_zone or _zone(policy.get("time_zone", "UTC"))
        mark = _MARKS.get(decimal or "")
        reading = Reading(zone, date_order, mark, currency, policy.get("currency"))
        command(Import(file, reading, None if dry_run else stack, as_json), **own)

    return run


def print_records(items: Iterable[Order | Product]) -> None:
    """Nothing is printed of a file that is refused at its end."""
    for line in [json_line(item) for item in items]:
        click.echo(line)


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone such as Europe/Paris") from None


def _stack_if_running() -> Stack | None:
    try:
        return Stack.current()
    except click.ClickException:
        return None
