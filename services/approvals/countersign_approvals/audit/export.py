"""The audit log as a CSV file."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from countersign_approvals import spreadsheet

COLUMNS = ("position", "at", "actor", "action", "subject", "reason", "details", "hash")
HEADER = spreadsheet.header(COLUMNS)


def rows(entries: Iterable[Mapping[str, Any]]) -> str:
    flat = ({**e, "details": json.dumps(e["details"], ensure_ascii=False)} for e in entries)
    return spreadsheet.rows([entry[name] for name in COLUMNS] for entry in flat)
