"""CSV that a spreadsheet opens without running or reshaping any of it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

_FORMULA = re.compile(r"[\t\r\n']|\s*[=+\-@＝＋－＠]")
_NUMBER_OR_DATE = re.compile(r"[\d\s.,:/%$€£()eE+-]+|true|false", re.IGNORECASE)


def header(columns: Sequence[str]) -> str:
    # The mark tells Excel that the file is UTF-8.
    return "\ufeff" + ",".join(columns) + "\r\n"


def rows(table: Iterable[Iterable[str | int | Decimal]]) -> str:
    text = io.StringIO()
    # All quoted, so that a spreadsheet which splits at semicolons cannot start a new cell.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows([_as_text(c) if isinstance(c, str) else c for c in row] for row in table)
    return text.getvalue()


def _as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) or _NUMBER_OR_DATE.fullmatch(cell) else cell
