"""Finds the table in a saved spreadsheet, and gathers its rows by order or product."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter

from countersign_refunds.orders.importing.addresses import ADDRESS_PARTS
from countersign_refunds.orders.importing.reading import InvalidFile, Reading
from countersign_refunds.orders.importing.rows import NOTHING, Layout, Row, Rows, Table
from countersign_refunds.orders.importing.spelling import settle
from countersign_refunds.orders.importing.telltales import field_hinted_by

HEADER_WITHIN_LINES = 30
_DELIMITERS = ",;\t|"
_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|totaal|totale|sum|summe|gesamt\w*)\b\D*", re.I)
_ID = re.compile(r"\S*\w\S*")


@dataclass
class _Header:
    line: int
    delimiter: str
    titles: list[str]
    layout: Layout
    places: dict[str, int]

    @property
    def missing(self) -> list[str]:
        return [field for field in self.layout.required if field not in self.places]


def read_table(
    lines: Iterator[str], layouts: Sequence[Layout], reading: Reading
) -> tuple[Table, dict[str, Rows]]:
    """Keeps only the columns in use."""
    start = list(islice(lines, HEADER_WITHIN_LINES))
    header = _find_header(start, layouts)
    _check_titles(header, reading)
    titles = {field: header.titles[place].strip() for field, place in header.places.items()}
    table = Table(header.layout, titles, reading)
    groups = header.layout.gather(_rows(chain(start[header.line + 1 :], lines), header, table))
    reading.note(f"Read as {table.layout.name}.")
    settle(table, groups.values())
    return table, groups


def _rows(lines: Iterator[str], header: _Header, table: Table) -> Iterator[Row]:
    telltales, in_use = _telltales(header), itemgetter(*header.places.values())
    for number, cells in _records(lines, header):
        row = Row(table, number, tuple(map(_clean, in_use(cells))))
        if cells != header.titles and (header.layout.is_entry(row) or not _is_aside(row, cells)):
            _refuse_unread_figures(number, cells, telltales, header)
            yield row


def _key(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


def _find_header(lines: list[str], layouts: Sequence[Layout]) -> _Header:
    candidates = []
    for number, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                titles = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                candidates += [
                    _Header(number, delimiter, titles, layout, _places(titles, layout))
                    for layout in layouts
                ]
    usable = [header for header in candidates if not header.missing]
    best = max(usable or candidates, key=lambda header: len(header.places), default=None)
    if not best or len(best.places) < 2:
        needs = [
            f"{layout.name} needs the columns {_titles(layout, layout.required)}"
            for layout in [layout for layout in layouts if layout.is_handmade] or layouts
        ]
        raise InvalidFile(f"it is neither JSON nor a CSV with a known header; {'; '.join(needs)}")
    if best.missing:
        missing = _titles(best.layout, best.missing)
        raise InvalidFile(f"row {best.line + 1}: {best.layout.name} needs the column {missing}")
    return best


def _titles(layout: Layout, fields: Iterable[str]) -> str:
    return ", ".join(repr(layout.columns[field][0]) for field in fields)


def _places(titles: list[str], layout: Layout) -> dict[str, int]:
    found = {_key(title): place for place, title in reversed(list(enumerate(titles)))}
    places = {}
    for field, names in layout.columns.items():
        if present := [found[key] for key in map(_key, names) if key in found]:
            places[field] = present[0]
    if layout.numbered:
        pattern = re.compile(rf"{layout.numbered}\d+")
        places |= {key: found[key] for key in map(_key, titles) if pattern.fullmatch(key)}
    return places


def _check_titles(header: _Header, reading: Reading) -> None:
    keys = [_key(title) for title in header.titles]
    for field, place in list(header.places.items()):
        if keys.count(keys[place]) == 1:
            continue
        if field not in ADDRESS_PARTS:
            raise InvalidFile(f"row {header.line + 1}: two columns are {header.titles[place]!r}")
        del header.places[field]  # one is for billing, and nothing says which
    used = set(header.places.values())
    unused = [
        title for place, title in enumerate(header.titles) if keys[place] and place not in used
    ]
    if unused and header.layout.is_handmade:
        reading.note(f"These columns were not read: {', '.join(map(repr, unused))}.")


def _telltales(header: _Header) -> dict[int, str]:
    """The places of unread columns that seem to hold a field, and that field."""
    return {
        place: field
        for place, title in enumerate(header.titles)
        if place not in header.places.values()
        and (field := field_hinted_by(title, header.layout, header.places))
    }


def _refuse_unread_figures(
    number: int, cells: list[str], telltales: dict[int, str], header: _Header
) -> None:
    for place, field in telltales.items():
        title, text = header.titles[place].strip(), _clean(cells[place])
        if text.lower() not in NOTHING and text.strip("0.,"):
            raise InvalidFile(
                f"row {number}, column {title!r}: it would not be read, but seems to change what "
                f"is refunded; rename it {header.layout.columns[field][0]!r} if it means that, "
                f"or else 'metadata {title}'"
            )


def _records(lines: Iterator[str], header: _Header) -> Iterator[tuple[int, list[str]]]:
    """Numbered as a spreadsheet shows them, and as wide as the header."""
    width, number, ended, ragged = len(header.titles), header.line + 1, True, False

    def watched() -> Iterator[str]:
        nonlocal ended
        for line in lines:
            ended = line.endswith("\n")
            yield line

    csv.field_size_limit(1 << 24)  # an order's notes can be long
    reader = csv.reader(watched(), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, header.line + 2):
            if not any(map(str.strip, cells)):
                continue
            if any(map(str.strip, cells[width:])):
                cause = f"put quotes around any cell that contains {header.delimiter!r}"
                raise InvalidFile(f"row {number}: has more cells than the header; {cause}")
            if 1 < len(cells) < width:
                if not ended and not ragged and not any(map(_TOTAL.fullmatch, cells)):
                    raise InvalidFile(f"row {number}: stops early; is the file cut short?")
                ragged = True
            yield number, cells + [""] * (width - len(cells))
    except csv.Error as error:
        raise InvalidFile(f"row {number + 1}: a quotation mark is unmatched ({error})") from None


# Most cells repeat and every row is held, so the cache saves memory as well as time.
@lru_cache(maxsize=1 << 16)
def _clean(cell: str) -> str:
    """Without the marks that make a spreadsheet keep a cell as text."""
    text = cell.strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("\u200b\ufeff")
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    return text.removeprefix("'")


def _is_aside(row: Row, cells: list[str]) -> bool:
    """A row of totals or units, or a remark."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    id = row.text("id")
    labelled = any(map(_TOTAL.fullmatch, filled[:1] if id else filled))
    sums = not id and not any(map(str.isalpha, "".join(filled)))
    is_item = row.text("name") and not cells[0].strip()
    remark = len(filled) == 1 and not is_item and not _ID.fullmatch(filled[0])
    units = id == "-" and not any(map(str.isdigit, "".join(filled)))
    if labelled or sums or remark or units or _TOTAL.fullmatch(id):
        row.table.reading.note(f"Row {row.number} was skipped, as totals or a remark.")
        return True
    return False
