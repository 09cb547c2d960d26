"""One article a file, with optional YAML front matter: `id`, `title`, `url` and `draft`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from countersign_retriever.readers.entries import Entry, Unreadable, entry
from countersign_retriever.sections import opening_heading

_NOTHING = ("", "~", "null")
_HINT = "a value with a colon in it needs quotes, and tabs are not allowed"


def read_markdown(path: Path, text: str) -> Iterator[Entry]:
    front_matter, body = split_front_matter(path, text)
    fields = {"id": path.stem} | front_matter | {"body": body}
    if "title" not in fields:
        fields["title"] = opening_heading(body) or title_from_name(path)
    yield entry(str(path), fields)


def title_from_name(path: Path) -> str:
    words = path.stem.replace("-", " ").replace("_", " ").strip()
    return words[:1].upper() + words[1:]


def split_front_matter(path: Path, text: str) -> tuple[dict[str, Any], str]:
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
    fields = _fields(path, start + 2, "\n".join(lines[start + 1 : end]))
    return fields, "\n".join(lines[end + 1 :])


def _fields(path: Path, first_line: int, source: str) -> dict[str, Any]:
    """Values stay as written, so the id 007 is not a number and the title No is not false."""

    def refusal(cause: str, line: int = 0) -> Unreadable:
        return Unreadable(f"{path}, line {first_line + line}: {cause}")

    try:
        root = yaml.compose(source, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        cause = f"the front matter is not valid YAML ({error.problem}); {_HINT}"
        raise refusal(cause, error.problem_mark.line if error.problem_mark else 0) from None
    except (yaml.YAMLError, RecursionError) as error:
        first = str(error).partition("\n")[0]
        raise refusal(f"the front matter is not valid YAML ({first})") from None
    if root and not isinstance(root, yaml.MappingNode):
        raise refusal("the front matter must be `key: value` lines")
    fields: dict[str, Any] = {}
    for key, value in root.value if root else ():
        name = key.value.strip().lower() if isinstance(key, yaml.ScalarNode) else ""
        if name in fields:
            raise refusal(f"`{name}` is given twice", key.start_mark.line)
        fields[name] = value.value
    return {name: value for name, value in fields.items() if value not in _NOTHING}
