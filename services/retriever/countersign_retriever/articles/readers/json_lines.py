"""One `{"id", "title", "body", "url"?}` object a line."""

import json
from collections.abc import Iterator
from pathlib import Path

from countersign_retriever.articles.readers.entries import Entry, Unreadable, entry, text_of
from countersign_retriever.articles.readers.html import is_html, to_markdown

_EXPECTED = 'each line must hold one whole {"id", "title", "body"} object'


def read_json_lines(path: Path) -> Iterator[Entry]:
    text = text_of(path)
    # Not `splitlines`: JSON allows Unicode's other line separators inside a string.
    for number, raw in enumerate(text.split("\n"), 1):
        # Files that were joined together keep each one's byte-order mark.
        if not (line := raw.removeprefix("\ufeff").strip()):
            continue
        place = f"{path}, line {number}"
        try:
            # Numbers stay as written, so that the id 1.10 does not become 1.1.
            fields = json.loads(line, parse_int=str, parse_float=str)
        except json.JSONDecodeError as error:
            cause = f"not valid JSON at column {error.colno} ({error.msg})"
            raise Unreadable(f"{place}: {cause}; {_EXPECTED}") from None
        except RecursionError:
            raise Unreadable(f"{place}: nested too deeply; {_EXPECTED}") from None
        if not isinstance(fields, dict):
            raise Unreadable(f"{place}: {_EXPECTED}")
        fields = {key.strip().lower(): value for key, value in fields.items()}
        if isinstance(body := fields.get("body"), str) and is_html(body):
            yield entry(place, fields | {"body": to_markdown(place, body)}, may_be_empty=True)
        else:
            yield entry(place, fields)
