"""The template for a tool's arguments, in which `{text}` and the like stand for a reply's parts."""

import re
from collections.abc import Mapping
from typing import Any

PLACEHOLDERS = ("customer_email", "text", "conversation_id", "delivery_id")

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def placeholders_in(template: object) -> set[str]:
    match template:
        case str():
            return set(_PLACEHOLDER.findall(template))
        case dict():
            return placeholders_in(list(template.values()))
        case list():
            return {name for item in template for name in placeholders_in(item)}
    return set()


def filled(template: object, values: Mapping[str, str]) -> Any:
    """One pass over parsed JSON, so a reply's own quotes and braces are never read as template."""
    match template:
        case str():
            return _PLACEHOLDER.sub(lambda found: values[found[1]], template)
        case dict():
            return {name: filled(item, values) for name, item in template.items()}
        case list():
            return [filled(item, values) for item in template]
    return template
