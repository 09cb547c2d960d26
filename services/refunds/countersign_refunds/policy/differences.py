"""What one policy says that another does not, key by key."""

import json
from collections.abc import Iterator

from countersign_contracts.base import Frozen
from countersign_contracts.money import format_money
from countersign_refunds.policy.policy import Policy

_UNSET = "not set"


class Difference(Frozen):
    key: str
    was: str
    now: str

    def __str__(self) -> str:
        return f"{self.key}: {self.was} → {self.now}"


def differences(old: Policy | None, new: Policy) -> list[Difference]:
    """Defaults count as written out, so dropping a key shows the value that takes its place."""
    was, now = (dict(_values(each.model_dump(mode="json"))) if each else {} for each in (old, new))
    return [
        Difference(key=key, was=was.get(key, _UNSET), now=now.get(key, _UNSET))
        for key in now | was
        if was.get(key) != now.get(key)
    ]


def _values(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    name = key.rpartition(".")[2]
    match value:
        case [] if name == "tiers":  # declines every booking, which no section leaves to a person
            yield key, "[]"
        case None | "" | []:
            return
        case dict():
            for part, inner in value.items():
                yield from _values(inner, f"{key}.{part}".removeprefix("."))
        case [dict(), *_]:
            for number, table in enumerate(value, 1):
                yield from _values(table, f"{key}[{number}]")
        case int() if name.isupper():  # only a currency's code is a key in capitals
            yield key, format_money(value, name)
        case _:
            yield key, json.dumps(value, ensure_ascii=False)
