"""`countersign articles`: fill the help center, and see what a question finds in it."""

from pathlib import Path

import click
from rich.console import Console

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows, texts_from_stdin
from countersign_contracts.topology import RETRIEVER
from countersign_retriever.articles.article import ImportRequest, ImportSummary
from countersign_retriever.articles.readers.entries import Unreadable
from countersign_retriever.articles.readers.files import Found, read_articles

_NAMES_SHOWN = 5
_ALL_PAGES = "Put all its pages in one folder and import that"


@click.group("articles")
def command() -> None:
    """Import and search the help center."""


@command.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Also remove every article that is not in PATH.")
@json_option
def import_command(path: Path, replace: bool, as_json: bool) -> None:
    """Add or update articles, all or nothing.

    PATH is a folder, or a file of Markdown, HTML or JSON Lines, or an export of Zendesk,
    Intercom or Chatwoot.
    """
    stack, found = Stack.current(), _read(path, replace)
    for reason, names in found.skipped.items():
        _note(f"{reason} left out", names)
    for gap in found.missing_pages:
        click.echo(f"Warning: {gap}. {_ALL_PAGES}.", err=True)
    _note("Pages with template values or conditions that were left out", found.unfilled)
    _note("Files of other formats left out", [str(file) for file in found.other_files])
    with Console(stderr=True).status(f"Indexing {len(found.articles):,} articles"):
        summary = _send(stack, found, replace)
    if as_json:
        print_rows([summary.model_dump()], as_json)
    else:
        counts = ", ".join(f"{count:,} {change}" for change, count in summary)
        click.echo(f"Articles: {counts}.")


@command.command("search")
@json_option
def search_command(as_json: bool) -> None:
    """Show the best articles for each {"text": ...} line on standard input.

    They are listed before the relevance gate, with the score that it would judge.
    """
    stack = Stack.current()
    results = (
        stack.call(RETRIEVER, "POST", "/articles/search", json={"text": text})
        for text in texts_from_stdin()
    )
    print_rows(results, as_json)


def import_articles(stack: Stack, path: Path, replace: bool = False) -> ImportSummary:
    """Returns once the articles are searchable."""
    return _send(stack, _read(path, replace), replace)


def _read(path: Path, replace: bool) -> Found:
    try:
        found = read_articles(path)
    except Unreadable as error:
        raise _refusal(str(error)) from None
    if replace and found.missing_pages:
        gap = found.missing_pages[0]
        raise _refusal(f"{gap}, and --replace would remove the rest. {_ALL_PAGES}")
    if replace and not found.articles:
        raise _refusal(f"{path} holds no public article with text, so --replace would remove all")
    return found


def _refusal(cause: str) -> click.ClickException:
    return click.ClickException(f"{cause}. Nothing was changed.")


def _send(stack: Stack, found: Found, replace: bool) -> ImportSummary:
    skipped = [name for names in found.skipped.values() for name in names]
    request = ImportRequest(
        articles=found.articles, drafts=[*skipped, *found.former_ids], replace=replace
    )
    # Embedding takes as long as the help center is large.
    reply = stack.call(
        RETRIEVER, "POST", "/articles/import", json=request.model_dump(), timeout=None
    )
    return ImportSummary.model_validate(reply)


def _note(what: str, names: list[str]) -> None:
    if names:
        shown = ", ".join(names[:_NAMES_SHOWN]) + ", …" * (len(names) > _NAMES_SHOWN)
        click.echo(f"{what} ({len(names):,}): {shown}", err=True)
