"""The fields at the top of a page: YAML between `---` lines, TOML between `+++` lines, or JSON."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

import yaml

from countersign_retriever.articles.readers.entries import Unreadable

_NOTHING = ("", "~", "null", None)
_HINT = "a value with a colon in it needs quotes, and tabs are not allowed"
_CLOSED_BY = {"---": ("---", "..."), "+++": ("+++",), "{": ("}",)}


def split_front_matter(path: Path, text: str) -> tuple[dict[str, Any], str]:
    """Front matter that cannot be read is refused: as text, it could publish a draft."""
    lines = text.split("\n")
    start = next((number for number, line in enumerate(lines) if line.strip()), 0)
    place = f"{path}, line {start + 1}"
    if (fence := re.sub("(?<=---)(?:yaml|json)", "", lines[start].strip())) not in _CLOSED_BY:
        return {}, text
    closers = _CLOSED_BY[fence]
    ends = (n for n in range(start + 1, len(lines)) if lines[n].rstrip() in closers)
    if (end := next(ends, None)) is None:
        raise Unreadable(f"{place}: the front matter is never closed by a {closers[0]} line")
    source = "\n".join(lines[start + 1 : end])
    if fence == "---":
        fields = _yaml(path, start + 2, source)
    else:
        try:
            fields = tomllib.loads(source) if fence == "+++" else json.loads(f"{{{source}}}")
        except (ValueError, RecursionError) as error:
            language = "TOML" if fence == "+++" else "JSON"
            raise Unreadable(
                f"{place}: the front matter is not valid {language}: {error}"
            ) from None
    given = {name.lower(): value for name, value in fields.items() if value not in _NOTHING}
    return given, "\n".join(lines[end + 1 :])


def _yaml(path: Path, first_line: int, source: str) -> dict[str, Any]:
    """Values stay as written, so the id 007 is not a number and the title No is not false."""

    def refusal(cause: str, line: int = 0) -> Unreadable:
        return Unreadable(f"{path}, line {first_line + line}: {cause}")

    try:
        root = yaml.compose(source, yaml.BaseLoader)
        values = yaml.load(source, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        cause = f"the front matter is not valid YAML ({error.problem}); {_HINT}"
        raise refusal(cause, error.problem_mark.line if error.problem_mark else 0) from None
    except (yaml.YAMLError, RecursionError) as error:
        first = str(error).partition("\n")[0]
        raise refusal(f"the front matter is not valid YAML ({first})") from None
    if root and not isinstance(root, yaml.MappingNode):
        raise refusal("the front matter must be `key: value` lines")
    fields: dict[str, Any] = {}
    for key, _ in root.value if root else ():
        if (name := key.value.strip().lower()) in fields:
            raise refusal(f"`{name}` is given twice", key.start_mark.line)
        fields[name] = values[key.value]
    return fields
