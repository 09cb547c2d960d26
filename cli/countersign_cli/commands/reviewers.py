"""`countersign reviewers`"""

from typing import Any

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.refunds import Role
from countersign_contracts.topology import APPROVALS


@click.group("reviewers")
def command() -> None:
    """Manage the people who decide refunds."""


@command.command()
@click.argument("name")
@click.option("--role", type=click.Choice([role.value for role in Role]), default="reviewer")
@json_option
def add(name: str, role: str, as_json: bool) -> None:
    """Add a person, and print their password and API token."""
    person = {"name": name, "role": role}
    _show_once(Stack.current().call(APPROVALS, "POST", "/reviewers", json=person), as_json)


@command.command()
@click.argument("name")
@json_option
def reset(name: str, as_json: bool) -> None:
    """Replace a person's password and token, and enable them if they were disabled."""
    person = {"name": name}
    _show_once(Stack.current().call(APPROVALS, "POST", "/reviewers/reset", json=person), as_json)


@command.command()
@click.argument("name")
def disable(name: str) -> None:
    """End a person's access at once. Their past decisions keep their name."""
    Stack.current().call(APPROVALS, "POST", "/reviewers/disable", json={"name": name})
    click.echo(f"{name} is disabled.")


@command.command("list")
@json_option
def list_reviewers(as_json: bool) -> None:
    """Print everyone, with their role."""
    print_rows(Stack.current().call(APPROVALS, "GET", "/reviewers"), as_json)


def _show_once(credentials: dict[str, Any], as_json: bool) -> None:
    print_rows([credentials], as_json)
    if not as_json:
        click.echo("Keep these now: only their hashes are stored.", err=True)
