"""Settles how a table spells things. One cell that reads only one way settles it for all."""

import re
from collections.abc import Collection, Iterator

from babel.core import get_global

from countersign_refunds.orders.importing.dates import order_shown_by
from countersign_refunds.orders.importing.numbers import currency_shown_by, mark_shown_by
from countersign_refunds.orders.importing.reading import NO_CURRENCY, InvalidFile, Reading
from countersign_refunds.orders.importing.rows import FLAGS, Rows, Table

_UNPADDED = re.compile(r"([1-9]/[1-9]\d?|1[0-2]/[1-9])/\d")
_PADDED = re.compile(r"0\d/|\d+/0")


def settle(table: Table, groups: Collection[Rows]) -> None:
    reading, layout = table.reading, table.layout

    def cells(*fields: str) -> Iterator[str]:
        present = [field for field in fields if field in table.places]
        found = (row.narrow(field) for group in groups for row in group.rows for field in present)
        return filter(None, found)

    marks = filter(None, map(mark_shown_by, cells(*layout.amounts)))
    reading.decimal = reading.decimal or next(marks, None)
    currencies = {code.upper() for code in cells("currency")}
    if groups and not reading.currency:
        reading.currency = _currency_of_rest(currencies, cells(*layout.amounts), reading)
    date_orders = filter(None, map(order_shown_by, cells(*layout.dates)))
    reading.date_order = reading.date_order or next(date_orders, None)
    undecided = layout.us_spelling_settles_dates and not reading.date_order
    if undecided and _is_american(list(cells(*layout.dates)), currencies, reading):
        reading.date_order = "mdy"
        reading.note(
            "Dates were read month first (3/2/2025 is March 2), as the shop, its currency "
            "and their spelling are American (see --date-order)."
        )
    for field in layout.amounts if layout.is_handmade else ():
        values = {FLAGS.get(text.lower()) for text in cells(field)}
        if True in values and None not in values:
            table.yes_or_no.add(field)


def _currency_of_rest(named: set[str], amounts: Iterator[str], reading: Reading) -> str | None:
    """Of rows that name none. An empty cell among other currencies could be any of them."""
    if named:
        return reading.shop_currency if named == {reading.shop_currency} else None
    if currency := next(filter(None, map(currency_shown_by, amounts)), None):
        reading.note(f"Amounts were read in {currency}, as they are marked.")
    elif currency := reading.shop_currency:
        reading.note(f"Amounts were read in {currency}, the policy's currency (see --currency).")
    else:
        raise InvalidFile(f"the file {NO_CURRENCY}")
    return currency


def _is_american(dates: Collection[str], currencies: set[str], reading: Reading) -> bool:
    """A US spreadsheet rewrites dates as 3/2/2025; most others pad with zeros."""
    unpadded = any(map(_UNPADDED.match, dates)) and not any(map(_PADDED.match, dates))
    country = get_global("zone_territories").get(reading.zone.key)
    return unpadded and currencies == {"USD"} and country == "US"
