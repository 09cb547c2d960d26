"""`countersign erase`"""

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.topology import GATEWAY


@click.command("erase")
@click.argument("email")
@click.confirmation_option(prompt="This cannot be undone. Erase their conversations?")
@json_option
def command(email: str, as_json: bool) -> None:
    """Erase one customer's conversations, tickets and drafts. The financial record stays."""
    result = Stack.current().call(GATEWAY, "POST", "/erase", json={"email": email}, timeout=None)
    if as_json:
        print_rows([result], as_json)
    else:
        click.echo(f"Erased {result['conversations']:,} conversations.")
