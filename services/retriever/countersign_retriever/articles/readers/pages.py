"""What Markdown and HTML files have in common: one article a file, named after the file."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from countersign_retriever.articles.markup.sections import split_sections
from countersign_retriever.articles.markup.templates import CODE, has_gaps
from countersign_retriever.articles.readers.entries import Published, SitePage, Skipped, entry
from countersign_retriever.articles.readers.visibility import Reason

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


def site_page(path: Path, fields: Mapping[str, Any], source: str) -> SitePage:
    named = path.parent.resolve().name if path.stem.lower() in INDEX_NAMES else path.stem
    words = named.replace("-", " ").replace("_", " ").strip()
    defaults = {"id": path.stem, "title": words[:1].upper() + words[1:] or path.stem}
    given = {name: value for name, value in fields.items() if value is not None}
    found = entry(str(path), defaults | given, may_be_empty=True)
    if isinstance(found, Published) and not split_sections(found.article.body):
        found = Skipped(found.id, Reason.EMPTY)
    return SitePage(path, found, fields, has_gaps(source))
