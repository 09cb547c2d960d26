"""Tells what kind of file it is, settles how it spells things, and reads its orders."""

import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import BinaryIO

from pydantic import ValidationError

from countersign_contracts.money import known_currency
from countersign_refunds.importing import json_lines
from countersign_refunds.importing.advanced_order_export import ADVANCED_ORDER_EXPORT
from countersign_refunds.importing.dates import order_shown_by
from countersign_refunds.importing.numbers import currency_shown_by, mark_shown_by
from countersign_refunds.importing.plain_csv import PLAIN
from countersign_refunds.importing.reading import InvalidOrders, Reading
from countersign_refunds.importing.record import OrderRecord, in_major_units
from countersign_refunds.importing.rows import OrderRows, Table
from countersign_refunds.importing.shopify import SHOPIFY
from countersign_refunds.importing.table import read_table
from countersign_refunds.importing.webtoffee import WEBTOFFEE, looks_american
from countersign_refunds.rules.order import Order
from countersign_runtime.textfiles import read_lines

LAYOUTS = (SHOPIFY, ADVANCED_ORDER_EXPORT, WEBTOFFEE, PLAIN)

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r"\s*(\{|\[\s*([{\]]|$))")


def read_file(file: BinaryIO, reading: Reading) -> Iterator[Order]:
    """Raises ValueError at the first thing that is wrong or ambiguous."""
    if file.read(4) in _WORKBOOKS:
        raise InvalidOrders("it is a workbook or an archive; save or unpack it as CSV")
    lines, start = read_lines(file), []
    for line in lines:
        start.append(line)
        if line.strip():
            break
    else:
        raise InvalidOrders("the file is empty")
    if _JSON.match(start[-1]):
        return json_lines.read_orders(chain(start, lines), reading)
    return _read_csv(chain(start, lines), reading)


def _read_csv(lines: Iterator[str], reading: Reading) -> Iterator[Order]:
    table, orders = read_table(lines, LAYOUTS, reading)
    reading.note(f"Read as {table.layout.name}.")
    _settle_spelling(table, orders.values())
    for order_id in list(orders):
        if order := _order(table, orders.pop(order_id)):
            yield order


def _settle_spelling(table: Table, orders: Collection[OrderRows]) -> None:
    """One cell that can be read only one way settles it for the whole file."""
    reading, layout = table.reading, table.layout

    def cells(*fields: str) -> Iterator[str]:
        places = [table.places[field] for field in fields if field in table.places]
        found = (row.cells[place] for order in orders for row in order.rows for place in places)
        return filter(None, found)

    marks = filter(None, map(mark_shown_by, cells(*layout.amounts)))
    reading.decimal = reading.decimal or next(marks, None)
    date_orders = filter(None, map(order_shown_by, cells(*layout.dates)))
    reading.date_order = reading.date_order or next(date_orders, None)
    currencies = {code.upper() for code in cells("currency")}
    if not reading.currency and not currencies:
        reading.currency = _assumed_currency(set(cells(*layout.amounts)), reading)
    undecided = layout is WEBTOFFEE and not reading.date_order
    if undecided and looks_american(list(cells(*layout.dates)), currencies):
        reading.date_order = "mdy"
        reading.note(
            "ASSUMED that dates are month first (3/2/2025 is March 2), since they are spelled "
            "the US way and the orders are in USD. If not, import again with --date-order dmy."
        )


def _assumed_currency(amounts: Collection[str], reading: Reading) -> str:
    if signed := set(filter(None, map(currency_shown_by, amounts))):
        currency, reason = min(signed), "as its amounts are marked"
    elif usual := reading.usual_currency():
        currency, reason = usual, "like most of the shop's orders"
    else:
        currency, reason = "USD", "with nothing else to go by"
    reading.note(
        f"The file names no currency: ASSUMED {currency}, {reason}. "
        "If that is wrong, import again with --currency."
    )
    return currency


def _order(table: Table, rows: OrderRows) -> Order | None:
    currency = _currency(rows, table.reading)
    fields = table.layout.read(rows, currency)
    if fields is None:
        return None
    email = rows.text("customer_email") or rows.text("other_email")
    if not email and not table.layout.is_handmade:
        rows.note("Orders with no email address were LEFT OUT, as no customer can ask about them.")
        return None
    fields |= {"id": rows.id, "customer_email": email, "currency": currency}
    try:
        return OrderRecord.model_validate(in_major_units(fields, currency)).to_order()
    except ValidationError as error:
        mistake = error.errors()[0]
        path = ".".join(map(str, mistake["loc"]))
        cause = "is empty" if mistake["type"] == "missing" else mistake["msg"]
        raise _located(rows, path, cause.removeprefix("Value error, ")) from None
    except ValueError as error:
        path, _, cause = str(error).partition(": ")
        raise _located(rows, path, cause) from None


def _currency(rows: OrderRows, reading: Reading) -> str:
    if not (code := rows.text("currency") or reading.currency):
        raise rows.error("currency", "is empty; fill it in, or give --currency")
    try:
        return known_currency(code)
    except ValueError as error:
        raise rows.error("currency", error) from None


def _located(rows: OrderRows, path: str, cause: str) -> InvalidOrders:
    """Turns a record's field, such as lines.1.name, into a row and a column."""
    match path.split("."):
        case ["lines", place, field] if int(place) < len(rows.rows):
            column = "line_discount" if field == "discount" else field
            return rows.rows[int(place)].error(column, cause)
        case [field] if field in rows.rows[0].table.places:
            return rows.error(field, cause)
    return InvalidOrders(f"row {rows.rows[0].number}: {path}: {cause}".removesuffix(": "))
