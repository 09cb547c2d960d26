"""What commands print and read: tables for people, JSON Lines for programs."""

import json
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import click

from countersign_runtime.text.files import decode

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def print_rows(rows: Iterable[Mapping[str, Any]], as_json: bool) -> None:
    if as_json:
        for row in rows:
            click.echo(json.dumps(row))
    elif listed := list(rows):
        _print_table(listed)
    else:
        click.echo("Nothing to show.", err=True)


def texts_from_stdin() -> list[str]:
    """The text of each `{"text": ...}` line. Blank lines are skipped."""
    if sys.stdin.isatty():
        click.echo('Type one {"text": "..."} a line, then press Ctrl-D.', err=True)
    try:
        lines = decode(sys.stdin.buffer.read()).split("\n")
    except ValueError as error:
        raise click.ClickException(f"Standard input: {error}") from None
    return [_text_of(line, number) for number, line in enumerate(lines, 1) if line.strip()]


def _text_of(line: str, number: int) -> str:
    where = f"Standard input, line {number}"
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        raise click.ClickException(f'{where}: not JSON; expected {{"text": "..."}}') from None
    text = row.get("text") if isinstance(row, dict) else None
    if not isinstance(text, str):
        raise click.ClickException(f'{where}: expected an object with a string "text"')
    try:
        text.encode()
    except UnicodeEncodeError:
        raise click.ClickException(f"{where}: contains half of a surrogate pair") from None
    return text


def _print_table(rows: list[Mapping[str, Any]]) -> None:
    """Nothing is wrapped or cut to fit the terminal, because ids and tokens get copied."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    table = [[name.upper() for name in columns]]
    table += [[_cell(row.get(name)) for name in columns] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    text = "-" if value is None else str(value)
    return "".join(character if character.isprintable() else " " for character in text)
