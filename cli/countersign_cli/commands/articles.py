"""`countersign articles`: fill the help center, and see what a question finds in it."""

from pathlib import Path

import click
from rich.console import Console

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows, texts_from_stdin
from countersign_contracts.topology import RETRIEVER
from countersign_retriever.articles.article import ImportRequest, ImportSummary
from countersign_retriever.articles.importing import Prepared, console_work, outcome, prepare
from countersign_retriever.articles.readers.entries import Unreadable

_NAMES_SHOWN = 5


@click.group("articles")
def command() -> None:
    """Import and search the help center."""


@command.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Also remove every article that is not in PATH.")
@click.option("--overwrite", is_flag=True, help="Also undo what was done in the console.")
@json_option
def import_command(path: Path, replace: bool, overwrite: bool, as_json: bool) -> None:
    """Add or update articles, all or nothing.

    PATH is a folder, or a file of Markdown, HTML or JSON Lines, or an export of Zendesk,
    Intercom or Chatwoot.
    """
    stack, prepared = Stack.current(), _read(path, replace, overwrite)
    for remark in prepared.remarks:
        click.echo(remark, err=True)
    with Console(stderr=True).status(f"Indexing {len(prepared.request.articles):,} articles"):
        summary = _send(stack, prepared.request)
    for remark in console_work(summary, _NAMES_SHOWN):
        click.echo(remark, err=True)
    if as_json:
        print_rows([summary.model_dump(exclude_defaults=True)], as_json)
    else:
        click.echo(outcome(summary))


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
    return _send(stack, _read(path, replace, overwrite=False).request)


def _read(path: Path, replace: bool, overwrite: bool) -> Prepared:
    try:
        return prepare(path, replace=replace, overwrite=overwrite, names_shown=_NAMES_SHOWN)
    except Unreadable as error:
        raise click.ClickException(f"{error}. Nothing was changed.") from None


def _send(stack: Stack, request: ImportRequest) -> ImportSummary:
    # Embedding takes as long as the help center is large.
    reply = stack.call(
        RETRIEVER, "POST", "/articles/import", json=request.model_dump(), timeout=None
    )
    return ImportSummary.model_validate(reply)
