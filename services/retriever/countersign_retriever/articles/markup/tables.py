"""Makes every table a plain grid, so that each cell can be read under its column's name."""

import re
from copy import copy

from bs4 import Tag

from countersign_retriever.articles.markup.visible import HEADINGS

_MOST_GROWTH = 20
"""A table whose merged cells would multiply it by more than this is read without column names."""


def simplify_tables(content: Tag) -> None:
    for table in reversed(content.select("table")):
        rows = table.select("tr")
        if table.find([*HEADINGS, "table"]) or len(rows) < 2 or _grows_too_much(table):
            _unravel(table)
        else:
            _repeat_merged_cells(rows)


def _unravel(table: Tag) -> None:
    """For a table that only lays out the page."""
    table.name = "div"
    for part in table.select("thead, tbody, tfoot, tr, th, td"):
        if part.find_parent("table") is table.find_parent("table"):
            part.name = "div"


def _grows_too_much(table: Tag) -> bool:
    cells = [(cell, 1 + len(cell.decode_contents())) for cell in table.select("th, td")]
    grown = sum(size * _span(cell, "rowspan") * _span(cell, "colspan") for cell, size in cells)
    return grown > _MOST_GROWTH * sum(size for _, size in cells)


def _repeat_merged_cells(rows: list[Tag]) -> None:
    """Otherwise the cells after a merged one would be read under the wrong column's name."""
    above: dict[tuple[int, int], Tag] = {}
    for number, row in enumerate(rows):
        own = [cell.extract() for cell in row.select("th, td")]
        cells: list[Tag] = []
        while own or (number, len(cells)) in above:
            if merged := above.get((number, len(cells))):
                cells.append(copy(merged))
                continue
            cell = own.pop(0)
            height, width = _span(cell, "rowspan"), _span(cell, "colspan")
            cell.attrs = {}
            for _ in range(width):
                above |= {(number + down, len(cells)): cell for down in range(1, height)}
                cells.append(copy(cell))
        row.extend(cells)


def _span(cell: Tag, name: str) -> int:
    span = re.match(r"[1-9]\d{0,3}", str(cell.get(name, "")).strip())
    return int(span[0]) if span else 1
