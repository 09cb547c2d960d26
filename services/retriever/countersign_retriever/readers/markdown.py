"""One article a file, with optional YAML front matter: `id`, `title`, `url` and `draft`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from countersign_retriever.readers.entries import Entry, Unreadable, entry, lower_keys
from countersign_retriever.sections import opening_heading

_NOTHING = ("", "~", "null")


def read_markdown(path: Path, text: str) -> Iterator[Entry]:
    front_matter, body = _split(path, text)
    fields = {"id": path.stem} | front_matter | {"body": body}
    if "title" not in fields:
        words = path.stem.replace("-", " ").replace("_", " ").strip()
        fields["title"] = opening_heading(body) or words[:1].upper() + words[1:]
    yield entry(str(path), fields)


def _split(path: Path, text: str) -> tuple[dict[str, Any], str]:
    """Front matter that cannot be read is refused: as text, it could publish a draft."""
    lines = text.split("\n")
    start = next((number for number, line in enumerate(lines) if line.strip()), 0)
    place = f"{path}, line {start + 1}"
    if lines[start].strip() == "+++":
        raise Unreadable(f"{place}: TOML front matter is not read; write YAML between --- lines")
    if lines[start].strip() != "---":
        return {}, text
    ends = (n for n in range(start + 1, len(lines)) if lines[n].rstrip() in ("---", "..."))
    if (end := next(ends, None)) is None:
        raise Unreadable(f"{place}: the front matter is never closed by a second --- line")
    try:
        # This loader builds only strings, so the id 007 and the title No stay as written.
        fields = yaml.load("\n".join(lines[start + 1 : end]), yaml.BaseLoader) or {}
    except yaml.MarkedYAMLError as error:
        line = start + 2 + (error.problem_mark.line if error.problem_mark else 0)
        raise Unreadable(
            f"{path}, line {line}: the front matter is not valid YAML ({error.problem}); "
            "a value with a colon in it needs quotes"
        ) from None
    except (yaml.YAMLError, RecursionError) as error:
        cause = str(error).partition("\n")[0]
        raise Unreadable(f"{place}: the front matter is not valid YAML ({cause})") from None
    if not isinstance(fields, dict):
        raise Unreadable(f"{place}: the front matter must be `key: value` lines")
    given = {key: value for key, value in lower_keys(fields).items() if value not in _NOTHING}
    return given, "\n".join(lines[end + 1 :])
