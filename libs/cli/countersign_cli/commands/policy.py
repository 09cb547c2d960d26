"""`countersign policy`"""

from pathlib import Path

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.topology import REFUNDS
from countersign_refunds.rules.policy import Policy, parse_policy
from countersign_runtime.textfiles import decode

file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))


@click.group("policy")
def command() -> None:
    """Check, set and show the refund policy."""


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
    current = Stack.current().call(REFUNDS, "GET", "/policy")
    if current["toml"] is None:
        raise click.ClickException("No policy is set, so every refund request goes to a person.")
    if as_json:
        print_rows([current], as_json)
    else:
        click.echo(f"# Version {current['version']}\n{current['toml'].rstrip()}")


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
