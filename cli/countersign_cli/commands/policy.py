"""`countersign policy`"""

from pathlib import Path
from typing import Any

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.money import format_money
from countersign_contracts.topology import REFUNDS
from countersign_refunds.policy.article import TITLE, policy_article
from countersign_refunds.policy.policy import Policy, parse_policy
from countersign_runtime.text.files import decode

file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))


@click.group("policy")
def command() -> None:
    """Check, try out and set the refund policy."""


@command.command()
@file_argument
@json_option
def check(file: Path, as_json: bool) -> None:
    """Say whether FILE is a valid policy. This needs no running stack."""
    _, policy = _read(file)
    _report(policy.version, f"{file} is valid", as_json)


@command.command("set")
@file_argument
@json_option
def set_policy(file: Path, as_json: bool) -> None:
    """Make FILE the policy for every request from now on."""
    toml, _ = _read(file)
    current = Stack.current().call(REFUNDS, "PUT", "/policy", json={"toml": toml})
    _report(current["version"], f"{file} is now the policy", as_json)


@command.command()
@json_option
def show(as_json: bool) -> None:
    """Print the current policy."""
    current = _current()
    if as_json:
        print_rows([current], as_json)
    else:
        click.echo(f"# Version {current['version']}\n{current['toml'].rstrip()}")


@command.command()
def article() -> None:
    """Print the public refund article for the current policy, as Markdown."""
    click.echo(f"# {TITLE}\n\n{policy_article(parse_policy(_current()['toml']))}", nl=False)


@command.command()
@file_argument
@json_option
def replay(file: Path, as_json: bool) -> None:
    """Show which past requests FILE would have changed, and the total cost. It sets nothing."""
    toml, _ = _read(file)
    result = Stack.current().call(
        REFUNDS, "POST", "/policy/replay", json={"toml": toml}, timeout=None
    )
    changes = result.pop("changes")
    if as_json:
        print_rows([*changes, result | {"changed": len(changes)}], as_json)
        return
    if changes:
        print_rows(map(_for_people, changes), as_json)
    click.echo(f"{len(changes):,} of {result['requests']:,} past requests would change.")
    for currency, cost in result["cost_minor"].items():
        click.echo(f"Total: {format_money(abs(cost), currency)} {'less' if cost < 0 else 'more'}.")


def _for_people(change: dict[str, Any]) -> dict[str, str]:
    def outcome(which: str) -> str:
        return f"{format_money(change[f'{which}_minor'], change['currency'])} ({change[which]})"

    return {
        "asked": change["asked_at"][:10],
        "order": change["order_id"],
        "was": outcome("was"),
        "would be": outcome("would_be"),
    }


def _current() -> Any:
    current = Stack.current().call(REFUNDS, "GET", "/policy")
    if current["toml"] is None:
        raise click.ClickException("No policy is set, so every refund request goes to a person.")
    return current


def _read(file: Path) -> tuple[str, Policy]:
    try:
        toml = decode(file.read_bytes())
        return toml, parse_policy(toml)
    except ValueError as error:
        raise click.ClickException(f"{file}: {error}") from None


def _report(version: str, sentence: str, as_json: bool) -> None:
    if as_json:
        print_rows([{"version": version}], as_json)
    else:
        click.echo(f"{sentence} (version {version}).")
