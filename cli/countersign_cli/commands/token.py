"""`countersign token`"""

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows


@click.command("token")
@click.argument("emails", metavar="EMAIL...", nargs=-1, required=True)
@click.option("--vip", is_flag=True, help="Mark the customers as VIPs.")
@json_option
def command(emails: tuple[str, ...], vip: bool, as_json: bool) -> None:
    """Print a customer token for each address, one a line."""
    tokens = Stack.current().customer_tokens(emails, vip=vip)
    if as_json:
        pairs = zip(emails, tokens, strict=True)
        print_rows(({"email": email, "token": token} for email, token in pairs), as_json)
    else:
        click.echo("\n".join(tokens))
