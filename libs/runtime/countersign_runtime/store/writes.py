"""Simple writes to several tables, as one statement."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic_core import to_json
from sqlalchemy import Table

Action = Literal["insert", "insert_if_new", "update"]


class Write(NamedTuple):
    action: Action
    rows: list[dict[str, Any]]
    only_if: Mapping[str, Any]


class _Part(NamedTuple):
    table: Table
    action: Action
    columns: tuple[str, ...]
    checked: tuple[str, ...]


Shape = tuple[_Part, ...]


class Writes:
    """One transaction's. Rows travel as JSON, because adapting each value takes far longer."""

    def __init__(self, by_table: Mapping[Table, Write]) -> None:
        parts, self.values = [], {}
        for table, (action, rows, only_if) in by_table.items():
            parts.append(_Part(table, action, tuple(rows[0]), tuple(only_if)))
            self.values[table.name] = to_json(rows[0] if action == "update" else rows).decode()
            if only_if:
                self.values["expected"] = to_json(only_if).decode()
        self.shape: Shape = tuple(parts)

    @property
    def sql(self) -> str:
        """It gives a row unless the first write had a condition that failed."""
        return _alone(self.shape)

    @property
    def can_join_others(self) -> bool:
        """One statement changes a row only once, so an update needs the condition's lock."""
        return bool(self.shape[0].checked) or all(part.action != "update" for part in self.shape)


def together(members: Sequence[Writes]) -> tuple[str, dict[str, str]]:
    """For transactions of one shape. It gives `member`, from 1, for each that it has written."""
    names = members[0].values
    values = {name: f"[{','.join(each.values[name] for each in members)}]" for name in names}
    return _together(members[0].shape), values


@lru_cache(maxsize=256)
def _alone(shape: Shape) -> str:
    writes, allowed = [], "true"
    for part in shape:
        name = part.table.name
        conditions = [allowed, *_as_expected(part, "%(expected)s")]
        sql = _write(part, _new_rows(part, f"%({name})s"), conditions)
        writes.append(f"write_{name} AS ({sql}{' RETURNING 1' if part.checked else ''})")
        if part.checked:
            allowed = f"EXISTS (SELECT FROM write_{name})"
    return f"WITH {', '.join(writes)} SELECT 1 WHERE {allowed}"


@lru_cache(maxsize=256)
def _together(shape: Shape) -> str:
    writes, allowed, written = [], "true", _members(shape[0])
    for part in shape:
        name = part.table.name
        conditions = [allowed, *_as_expected(part, "%(expected)s::json -> (each.member::int - 1)")]
        if part.checked:
            # Waiting for one member's row would hold up all the others.
            conditions.append(
                f"EXISTS (SELECT FROM {name} WHERE {_same_key(part)} FOR NO KEY UPDATE SKIP LOCKED)"
            )
        sql = _write(part, f"{_members(part)}, {_new_rows(part, 'each.given')}", conditions)
        writes.append(f"write_{name} AS ({sql}{' RETURNING each.member' if part.checked else ''})")
        if part.checked:
            written = f"write_{name}"
            allowed = f"each.member = ANY(ARRAY(SELECT member FROM {written}))"
    return f"WITH {', '.join(writes)} SELECT member FROM {written}"


def _write(part: _Part, source: str, conditions: Sequence[str]) -> str:
    name, where = part.table.name, " AND ".join(conditions)
    if part.action == "update":
        changed = (c for c in part.columns if c not in part.table.primary_key.columns)
        changes = ", ".join(f'"{c}" = new."{c}"' for c in changed)
        return f"UPDATE {name} SET {changes} FROM {source} WHERE {_same_key(part)} AND {where}"
    columns = [f'"{c}"' for c in part.columns]
    return (
        f"INSERT INTO {name} ({', '.join(columns)}) SELECT new.{', new.'.join(columns)}"
        f" FROM {source} WHERE {where}"
        f"{' ON CONFLICT DO NOTHING' if part.action == 'insert_if_new' else ''}"
    )


def _members(part: _Part) -> str:
    return f"json_array_elements(%({part.table.name})s) WITH ORDINALITY AS each(given, member)"


def _new_rows(part: _Part, json: str) -> str:
    function = "json_populate_record" if part.action == "update" else "json_populate_recordset"
    return f"{function}(NULL::{part.table.name}, {json}) new"


def _same_key(part: _Part) -> str:
    """A table without a key has one row."""
    same = [f'{part.table.name}."{c.name}" = new."{c.name}"' for c in part.table.primary_key]
    return " AND ".join(same) or "true"


def _as_expected(part: _Part, json: str) -> list[str]:
    name = part.table.name
    return [
        f'{name}."{c}" = (json_populate_record(NULL::{name}, {json}))."{c}"' for c in part.checked
    ]
