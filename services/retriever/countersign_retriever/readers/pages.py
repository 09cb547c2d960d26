"""What Markdown and HTML files have in common: one article a file, named after the file."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from countersign_retriever.markup.sections import split_sections
from countersign_retriever.markup.templates import CODE
from countersign_retriever.readers.entries import Entry, Published, Skipped, entry
from countersign_retriever.readers.visibility import Reason

INDEX_NAMES = ("index", "_index", "readme")
_OWN_FIELD = re.compile(
    rf"""{CODE} | \{{\{{?-?\s*(?:page\.|\$?front[mM]atter\.|<\s*param\s+"?)
    (?P<name>\w+) "?\s*[->]?\}}\}}?""",
    re.M | re.X,
)


def filled(text: str, front_matter: Mapping[str, Any]) -> str:
    """With the page's own fields where it names them, as in `{{ page.price }}`."""

    def value(found: re.Match[str]) -> str:
        known = front_matter.get((found["name"] or "").lower())
        return str(known) if isinstance(known, str | int | float) else found[0]

    return _OWN_FIELD.sub(value, text)


def page_entry(path: Path, fields: Mapping[str, Any]) -> Entry:
    named = path.parent.resolve().name if path.stem.lower() in INDEX_NAMES else path.stem
    words = named.replace("-", " ").replace("_", " ").strip()
    defaults = {"id": path.stem, "title": words[:1].upper() + words[1:] or path.stem}
    given = {name: value for name, value in fields.items() if value is not None}
    found = entry(str(path), defaults | given, may_be_empty=True)
    if isinstance(found, Published) and not split_sections(found.article.body):
        return Skipped(found.article.id, Reason.EMPTY)
    return found
