"""`countersign asyncapi`"""

import json

import click

from countersign_cli.event_docs import asyncapi_document, events_page


@click.command("asyncapi")
@click.option("--markdown", is_flag=True, help="Print a page for people instead.")
def command(markdown: bool) -> None:
    """Print the events between the services, as an AsyncAPI 3 document."""
    click.echo(events_page() if markdown else json.dumps(asyncapi_document(), indent=2))
