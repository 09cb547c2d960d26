"""`countersign doctor`"""

import os
from collections.abc import Iterator
from dataclasses import asdict

import click

from countersign_cli.client import NotRunning, Stack
from countersign_cli.deployed import internal_urls
from countersign_cli.doctor.findings import Finding
from countersign_cli.doctor.keys import check_provider_keys, check_signing_pair
from countersign_cli.doctor.running import check_running
from countersign_cli.doctor.servers import check_servers
from countersign_cli.doctor.settings import check_settings
from countersign_cli.home import Home, read_json
from countersign_cli.output import json_option, print_rows
from countersign_cli.stack.wiring import SIGNING_KEY


@click.command("doctor")
@click.option("--call", is_flag=True, help="Also try the Anthropic and Stripe keys, by reading.")
@json_option
def command(call: bool, as_json: bool) -> None:
    """Check settings, keys, servers and data, and say what to fix.

    Settings and keys are those of this environment, so run it where you start the stack.
    """
    wrong = 0
    for found in _findings(Home.current(), call):
        wrong += found.status == "wrong"
        if as_json:
            print_rows([asdict(found)], as_json)
        else:
            click.echo(f"{found.status:<6} {found.check:<13} {found.detail}")
            if found.fix:
                click.echo(f"{'':<21}{found.fix}")
    if wrong:
        raise click.ClickException(f"{wrong} to fix.")


def _findings(home: Home, call: bool) -> Iterator[Finding]:
    yield from check_settings(dict(os.environ))
    yield from check_provider_keys(os.environ, call=call)
    yield from _signing_key(home)
    try:
        stack = Stack.current()
    except NotRunning:
        yield from check_servers(home)
        detail = "Not running, so migrations, data and dead letters were not checked."
        yield Finding("note", "stack", detail, "Start `countersign up`, and run this again.")
    else:
        yield from check_running(stack)


def _signing_key(home: Home) -> Iterator[Finding]:
    signing = os.environ.get("COUNTERSIGN_SIGNING_KEY")
    verifying = os.environ.get("COUNTERSIGN_VERIFY_KEYS")
    if signing and verifying:
        yield check_signing_pair(signing, verifying)
    elif internal_urls(os.environ):
        fix = "Set COUNTERSIGN_SIGNING_KEY and COUNTERSIGN_VERIFY_KEYS here to compare them."
        yield Finding("note", "signing key", "Not checked.", fix)
    elif kept := read_json(home.secrets_file).get(SIGNING_KEY):
        yield check_signing_pair(kept, None)
