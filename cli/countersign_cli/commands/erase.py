"""`countersign erase`"""

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.topology import APPROVALS, GATEWAY


@click.command("erase")
@click.argument("email")
@click.confirmation_option(prompt="This cannot be undone. Erase their conversations?")
@json_option
def command(email: str, as_json: bool) -> None:
    """Erase one customer's conversations, tickets, drafts and notes. The financial record stays."""
    stack, customer = Stack.current(), {"email": email}
    result = stack.call(GATEWAY, "POST", "/erase", json=customer, timeout=None)
    if as_json:
        print_rows([result], as_json)
    else:
        click.echo(f"Erased {result['conversations']:,} conversations.")
    try:
        stack.call(APPROVALS, "POST", "/notes/erase", json=customer)
    except click.ClickException as error:
        raise click.ClickException(
            f"Some private notes may remain, so run this again. {error.message}"
        ) from None
