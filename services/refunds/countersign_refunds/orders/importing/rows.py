"""A table's cells as amounts, counts and times. Every error names its row and column."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeVar

from countersign_contracts.base import fold_case
from countersign_contracts.money import known_currency, to_minor
from countersign_refunds.orders.importing.dates import read_moment
from countersign_refunds.orders.importing.numbers import check_sign, parse_number
from countersign_refunds.orders.importing.reading import (
    Ambiguous,
    DecimalMark,
    InvalidFile,
    Reading,
)

Fields = dict[str, Any]
"""An order, a product or a part of one, with its amounts as `x_minor`."""

Default = TypeVar("Default")

FLAGS = dict.fromkeys(("true", "yes", "y", "1", "x", "wahr", "ja", "vrai", "oui"), True)
FLAGS |= dict.fromkeys(("false", "no", "n", "0", "falsch", "nein", "faux", "non"), False)
NOTHING = {"", "n/a", "na", "null", "none", "nan", "-", "–", "—"}
_WRECKED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '’\u202f]\d{3})+")
_NO_DECIMALS = re.compile(r"[.,]0+$")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


@lru_cache(maxsize=1 << 16)
def _minor(text: str, mark: DecimalMark | None, currency: str, signed: bool) -> int:
    number = parse_number(text, mark)
    check_sign(text, currency)
    return -to_minor(-number, currency) if signed and number < 0 else to_minor(number, currency)


def _by_id(rows: Iterable["Row"]) -> dict[str, "Rows"]:
    """Rows that belong together may be apart, as they are after sorting."""
    groups: dict[str, Rows] = {}
    id = ""
    for row in rows:
        layout = row.table.layout
        continues = layout.names_order_once and not row.text("customer_email")
        id = row.identifier("id") or row.identifier("other_id") or (id if continues else "")
        if not id:
            raise row.error("id", f"is empty; every row needs its {layout.noun}'s id")
        groups.setdefault(id, Rows(id, [])).rows.append(row)
    return groups


def _has_email(row: "Row") -> bool:
    return "@" in row.text("customer_email")


@dataclass(frozen=True)
class Layout:
    """One kind of CSV, of orders or of products."""

    name: str
    columns: Mapping[str, tuple[str, ...]]
    """The titles that each field may have, best first."""
    required: tuple[str, ...]
    amounts: tuple[str, ...]
    dates: tuple[str, ...]
    read: Callable[["Rows", str], Fields | None]
    """Given the rows of one order or product, and its currency. None leaves it out."""
    noun: str = "order"
    gather: Callable[[Iterable["Row"]], dict[str, "Rows"]] = _by_id
    is_entry: Callable[["Row"], bool] = _has_email
    """Whether a row is surely no total or remark, though its first cell may read like one."""
    numbered: str = ""
    """The stem of columns that repeat, with a number after it."""
    names_order_once: bool = False
    us_spelling_settles_dates: bool = False
    is_handmade: bool = False
    """Its mistakes can be put right, so one refuses the file. An export's cannot."""


class Table:
    def __init__(self, layout: Layout, titles: Mapping[str, str], reading: Reading) -> None:
        self.layout, self.titles, self.reading = layout, titles, reading
        self.places = {field: place for place, field in enumerate(titles)}
        self.yes_or_no: set[str] = set()
        """Fields meant for amounts, whose columns hold only marks such as 1 and 0."""


@dataclass(slots=True)
class Row:
    table: Table
    number: int
    cells: tuple[str, ...]

    def text(self, field: str) -> str:
        place = self.table.places.get(field)
        return "" if place is None else self.cells[place]

    def narrow(self, field: str) -> str:
        """Without the full-width letters and digits that East Asian keyboards type."""
        text = self.text(field)
        return text if text.isascii() else text.translate(_FULL_WIDTH)

    def word(self, field: str) -> str:
        return self.narrow(field).lower().rstrip(".").replace(" ", "_").replace("-", "_")

    def error(self, field: str, cause: object) -> InvalidFile:
        title = self.table.titles.get(field, field)
        kind = Ambiguous if isinstance(cause, Ambiguous) else InvalidFile
        return kind(f"row {self.number}, column {title!r}: {cause}")

    def amount(self, field: str, currency: str, *, signed: bool = False) -> int:
        """In minor units. An empty cell is 0, unless the layout requires it."""
        text = self.narrow(field)
        if text.lower() in NOTHING:
            if field in self.table.layout.required and text != "-":
                raise self.error(field, "has no amount")
            return 0
        try:
            return _minor(text, self.table.reading.decimal, currency, signed)
        except ValueError as error:
            raise self.error(field, error) from None

    def identifier(self, field: str) -> str:
        if _WRECKED.fullmatch(text := self.narrow(field)):
            cause = "a spreadsheet has rounded it; export again, and open this column as text"
            raise self.error(field, Ambiguous(f"{text}: {cause}"))
        if not self.table.layout.is_handmade and _GROUPED.fullmatch(text):
            return re.sub(r"\D", "", text)
        # Data tools turn 501 into 501.0, which would import as a second order.
        return text[:-2] if text.endswith((".0", ",0")) and text[:-2].isdecimal() else text

    def code(self, field: str) -> str:
        """An identifier that can be done without, such as a SKU. Empty if it is spoilt."""
        text = self.text(field)
        if not text[:1].isdigit():
            return "" if text.lower() in NOTHING else text
        try:
            return self.identifier(field)
        except Ambiguous:
            title = self.table.titles[field]
            self.table.reading.note(f"A {title!r} that a spreadsheet had rounded was not read.")
            return ""

    def is_empty(self, field: str) -> bool:
        return self.text(field).lower() in NOTHING

    def figure(self, field: str) -> Decimal:
        try:
            return parse_number(self.narrow(field), self.table.reading.decimal)
        except ValueError as error:
            raise self.error(field, error) from None

    def count(self, field: str) -> int:
        """1 if the table has no such column."""
        if field not in self.table.places:
            return 1
        number = self.figure(field)
        if not 0 <= number <= 1_000_000 or number != int(number):
            raise self.error(field, f"{self.text(field)!r} is not a whole number of units")
        return int(number)

    def moment(self, field: str) -> datetime | None:
        if (text := self.narrow(field)).lower() in NOTHING:
            return None
        try:
            return read_moment(text, field, self.table.reading)
        except ValueError as error:
            raise self.error(field, error) from None

    def flag(self, field: str, *, default: Default) -> bool | Default:
        if (text := self.narrow(field).lower().rstrip(".")) in NOTHING:
            return default
        if text not in FLAGS and (text := _NO_DECIMALS.sub("", text)) not in FLAGS:
            raise self.error(field, f"{text[:40]!r} is neither true nor false")
        return FLAGS[text]


@dataclass(slots=True)
class Rows:
    """One order or product. What is said of the whole may be on one of its rows or on all."""

    id: str
    rows: list[Row]
    doubts: tuple[str, ...] = ()
    """Why a person must look at its requests."""
    fits: bool = True

    def doubt(self, sentence: str) -> None:
        self.doubts += (sentence,)

    def misfit(self, sentence: str) -> None:
        """A doubt that, if most orders raise it, shows that the file is being misread."""
        self.doubt(sentence)
        self.fits = False

    def text(self, field: str) -> str:
        return self.row_with(field).text(field)

    def identifier(self, field: str) -> str:
        return self.row_with(field).identifier(field)

    def word(self, field: str) -> str:
        return self.row_with(field, lambda row: row.word(field)).word(field)

    def amount(self, field: str, currency: str, *, signed: bool = False) -> int:
        row = self.row_with(field, lambda row: row.amount(field, currency, signed=signed))
        return row.amount(field, currency, signed=signed)

    def moment(self, field: str) -> datetime | None:
        return self.row_with(field, lambda row: row.moment(field)).moment(field)

    def flag(self, field: str, *, default: bool) -> bool:
        row = self.row_with(field, lambda row: row.flag(field, default=default))
        return row.flag(field, default=default)

    def currency(self) -> str:
        if not (code := self.word("currency") or self.rows[0].table.reading.currency):
            raise self.error("currency", "is empty; fill it in, or give --currency")
        try:
            return known_currency(code)
        except ValueError as error:
            raise self.error("currency", error) from None

    def error(self, field: str, cause: object) -> InvalidFile:
        return self.row_with(field).error(field, cause)

    def note(self, assumption: str) -> None:
        self.rows[0].table.reading.note(assumption)

    def row_with(self, field: str, meaning: Callable[[Row], object] | None = None) -> Row:
        """The first row that fills the field. Any other that fills it must mean the same."""
        place = self.rows[0].table.places.get(field)
        if place is None:
            return self.rows[0]
        filled = [row for row in self.rows if row.cells[place]]
        for row in filled[1:]:
            first, other = filled[0].text(field), row.text(field)
            if fold_case(first) != fold_case(other) and not (
                meaning and meaning(row) == meaning(filled[0])
            ):
                cause = f"{row.table.layout.noun} {self.id} has {other!r} here but {first!r} in row"
                raise row.error(field, f"{cause} {filled[0].number}")
        return (filled or self.rows)[0]
