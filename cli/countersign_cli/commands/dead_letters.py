"""`countersign dead-letters`"""

from collections.abc import Iterator
from typing import Any

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.topology import ServiceName

service_option = click.option(
    "--service", type=click.Choice([name.value for name in ServiceName]), help="Only this one's."
)


@click.group("dead-letters")
def command() -> None:
    """See the events that a service gave up on, and have them handled again."""


@command.command("list")
@service_option
@json_option
def list_letters(service: str | None, as_json: bool) -> None:
    """Print each service's dead letters, oldest first."""
    letters, troubles = _gather(Stack.current(), service)
    print_rows(letters, as_json)
    _fail_on(troubles)


@command.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every letter, or all of --service's.")
@service_option
@json_option
def retry(ids: tuple[str, ...], everything: bool, service: str | None, as_json: bool) -> None:
    """Handle the letters with these IDS again, such as `refunds:3`. One that fails stays."""
    if bool(ids) == everything or (ids and service):
        raise click.UsageError("Give either ids from `dead-letters list`, or --all [--service].")
    wanted, troubles = list(map(_parsed, ids)), list[str]()
    stack = Stack.current()
    if everything:
        letters, troubles = _gather(stack, service)
        wanted = [_parsed(letter["id"]) for letter in letters]
    results = [_retry(stack, *letter) for letter in wanted]
    print_rows(results, as_json)
    if failed := sum(not result["handled"] for result in results):
        troubles.append(f"{failed} of {len(results)} could not be handled.")
    _fail_on(troubles)


def letters_of(stack: Stack, service: ServiceName) -> Iterator[dict[str, Any]]:
    after = 0
    while page := stack.call(service, "GET", "/dead-letters", params={"after": after}):
        after = page[-1]["number"]
        for letter in page:
            yield {
                "id": f"{service}:{letter['number']}",
                **{name: letter[name] for name in ("subject", "failed_at", "attempts")},
                "trace_id": letter["traceparent"][3:35] or None,
                "reason": letter["reason"],
            }


def _gather(stack: Stack, only: str | None) -> tuple[list[dict[str, Any]], list[str]]:
    """A service that is down does not hide the others' letters."""
    letters: list[dict[str, Any]] = []
    troubles = []
    for service in [ServiceName(only)] if only else ServiceName:
        try:
            letters += letters_of(stack, service)
        except click.ClickException as error:
            troubles.append(f"{service}: {error.message}")
    return letters, troubles


def _parsed(id: str) -> tuple[ServiceName, int]:
    service, _, number = id.partition(":")
    if service not in list(ServiceName) or not number.isdecimal() or len(number) > 18:
        raise click.ClickException(f"{id} is not a dead letter's id, which reads like refunds:3.")
    return ServiceName(service), int(number)


def _retry(stack: Stack, service: ServiceName, number: int) -> dict[str, Any]:
    reason = None
    try:
        stack.call(service, "POST", f"/dead-letters/{number}/retry")
    except click.ClickException as error:
        reason = error.message
    return {"id": f"{service}:{number}", "handled": reason is None, "reason": reason}


def _fail_on(troubles: list[str]) -> None:
    if troubles:
        raise click.ClickException("\n".join(troubles))
