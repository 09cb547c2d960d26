"""`countersign reviewers`"""

from typing import Any

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.refunds import Role
from countersign_contracts.topology import APPROVALS

_ROLES = click.Choice([role.value for role in Role])


@click.group("reviewers")
def command() -> None:
    """Manage the people who decide refunds."""


@command.command()
@click.argument("name")
@click.option("--role", type=_ROLES, default="reviewer")
@json_option
def add(name: str, role: str, as_json: bool) -> None:
    """Add a person, and print their password and API token."""
    person = {"name": name, "role": role}
    _show_once(Stack.current().call(APPROVALS, "POST", "/reviewers", json=person), as_json)


@command.command()
@click.argument("name")
@json_option
def reset(name: str, as_json: bool) -> None:
    """Replace a person's password and token.

    This also ends their sessions, removes their second factor and their link to the OIDC
    provider, lifts a lockout, and enables them if they were disabled.
    """
    person = {"name": name}
    _show_once(Stack.current().call(APPROVALS, "POST", "/reviewers/reset", json=person), as_json)


@command.command()
@click.argument("name")
def disable(name: str) -> None:
    """End a person's access at once. Their past decisions keep their name."""
    Stack.current().call(APPROVALS, "POST", "/reviewers/disable", json={"name": name})
    click.echo(f"{name} is disabled.")


@command.command()
@click.argument("name")
def enable(name: str) -> None:
    """Let a disabled person in again, with the password and token that they had."""
    Stack.current().call(APPROVALS, "PATCH", "/reviewers", json={"name": name, "enabled": True})
    click.echo(f"{name} is enabled.")


@command.command("role")
@click.argument("name")
@click.argument("role", type=_ROLES)
def change_role(name: str, role: str) -> None:
    """Change a person's role, at once."""
    Stack.current().call(APPROVALS, "PATCH", "/reviewers", json={"name": name, "role": role})
    click.echo(f"{name}'s role is {role}.")


@command.command("list")
@json_option
def list_reviewers(as_json: bool) -> None:
    """Print everyone, with their role, who has a second factor and who is locked out."""
    print_rows(Stack.current().call(APPROVALS, "GET", "/reviewers"), as_json)


def _show_once(credentials: dict[str, Any], as_json: bool) -> None:
    print_rows([credentials], as_json)
    if not as_json:
        click.echo("Keep these now: only their hashes are stored.", err=True)
