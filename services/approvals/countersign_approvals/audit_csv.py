"""The audit log as a CSV file that a spreadsheet opens without running or reshaping any of it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

COLUMNS = ("position", "at", "actor", "action", "subject", "reason", "details", "hash")
# The mark tells Excel that the file is UTF-8.
HEADER = "\ufeff" + ",".join(COLUMNS) + "\r\n"

_FORMULA = re.compile(r"[\t\r\n']|\s*[=+\-@＝＋－＠]")
_NUMBER_OR_DATE = re.compile(r"[\d\s.,:/%$€£()eE+-]+|true|false", re.IGNORECASE)


def rows(entries: Iterable[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    # All quoted, so that a spreadsheet which splits at semicolons cannot start a new cell.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    for entry in entries:
        cells = {**entry, "details": json.dumps(entry["details"], ensure_ascii=False)}
        writer.writerow([cells["position"], *(_as_text(cells[name]) for name in COLUMNS[1:])])
    return text.getvalue()


def _as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) or _NUMBER_OR_DATE.fullmatch(cell) else cell
