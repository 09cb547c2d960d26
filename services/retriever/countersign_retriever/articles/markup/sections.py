"""Markdown in; out come its sections, as the plain text that a customer would be sent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from bs4 import Tag
from bs4.element import PageElement
from markdown_it.common.html_blocks import block_names

from countersign_retriever.articles.markup.markdown import rendered
from countersign_retriever.articles.markup.outline import mark_headings
from countersign_retriever.articles.markup.tables import simplify_tables
from countersign_retriever.articles.markup.visible import HEADINGS

_BLOCKS = [*block_names, "pre"]
_DEEPEST = 60
"""Below it, only the words are kept."""
# A heading may be anywhere, even in a list, so it travels in the text. No HTML can hold a NUL.
_HEADING = re.compile(r"(?:^ *(?:-|\d+\.) )?\0(\d)(.*?)\0", re.M)


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]
    """From the outermost to its own. Empty for the text above the first heading."""
    text: str


def split_sections(markdown: str) -> list[Section]:
    """Every section that has text of its own."""
    page = rendered(markdown)
    _flatten(page, _DEEPEST)
    mark_headings(page)
    simplify_tables(page)
    above, *rest = _HEADING.split(_blocks(page, "\n\n"))
    sections = [Section((), above.strip())]
    outline: dict[str, str] = {}
    for level, heading, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        outline = {outer: name for outer, name in outline.items() if outer < level}
        outline[level] = heading
        sections.append(Section(tuple(filter(None, outline.values())), text.strip()))
    return [section for section in sections if section.text]


def opening_heading(markdown: str) -> str | None:
    """The first `# Heading`, unless another heading comes before it."""
    first = rendered(markdown).find(HEADINGS)
    return " ".join(first.get_text().split()) if first and first.name == "h1" else None


def _flatten(tag: Tag, depth: int) -> None:
    if not depth:
        tag.string = tag.get_text(" ")
    for child in tag.find_all(True, recursive=False):
        _flatten(child, depth - 1)


def _blocks(parent: Tag, separator: str) -> str:
    texts: list[str] = []
    for are_blocks, run in groupby(parent.children, _is_block):
        if are_blocks:
            texts += (_block(tag, separator) for tag in run if isinstance(tag, Tag))
        else:
            lines = "".join(map(_inline, run)).split("\n")
            texts.append("\n".join(" ".join(line.split()) for line in lines))
    return separator.join(filter(None, map(str.strip, texts)))


def _is_block(element: PageElement) -> bool:
    return isinstance(element, Tag) and bool(element.name in _BLOCKS or element.find(_BLOCKS))


def _block(tag: Tag, separator: str) -> str:
    match tag.name:
        case "ul" | "ol":
            return "\n".join(_items(tag))
        case "table":
            return "\n".join(_rows(tag))
        case "pre":
            return tag.get_text()
        case name if name in HEADINGS:
            return f"\0{name[1]}{' '.join(_inline(tag).split())}\0"
    return _blocks(tag, separator)


def _items(tag: Tag) -> Iterator[str]:
    start = str(tag.get("start", ""))
    items = (child for child in tag.children if child.get_text().strip() or _is_block(child))
    for number, item in enumerate(items, int(start[:9]) if start.isdecimal() else 1):
        marker = f"{number}. " if tag.name == "ol" else "- "
        if text := _block(item, "\n") if isinstance(item, Tag) else _inline(item).strip():
            yield text if "\0" in text else marker + text.replace("\n", "\n" + " " * len(marker))


def _rows(table: Tag) -> Iterator[str]:
    """Each cell carries its column's name, because a chat message cannot line columns up."""
    rows = [[_blocks(cell, " ") for cell in row.select("th, td")] for row in table.select("tr")]
    names = rows.pop(0) if not table.select("tr")[0].td else []
    if table.caption:
        yield _blocks(table.caption, " ")
    for cells in rows:
        named = zip([*names, *[""] * len(cells)], cells, strict=False)
        yield "- " + "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)


def _inline(element: PageElement) -> str:
    if not isinstance(element, Tag):
        return element.get_text().replace("\n", " ")
    if element.name == "br":
        return "\n"
    text, link = "".join(map(_inline, element.children)), str(element.get("href", ""))
    address = link.removeprefix("mailto:")
    return (
        f"{text} ({address})" if link.startswith(("http", "mailto:")) and address != text else text
    )
