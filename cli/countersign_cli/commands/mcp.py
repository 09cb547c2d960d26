"""`countersign mcp`"""

import os
import re

import click

TOKEN, URL = "COUNTERSIGN_REVIEWER_TOKEN", "COUNTERSIGN_APPROVALS_URL"


@click.command("mcp")
def command() -> None:
    """Serve a reviewer's read-only tools over MCP, on standard input and output.

    Set COUNTERSIGN_REVIEWER_TOKEN. For a stack on another machine, also set
    COUNTERSIGN_APPROVALS_URL to the console's address.
    """
    token, url = os.environ.get(TOKEN, "").strip(), os.environ.get(URL, "").strip()
    if not token:
        raise click.ClickException(
            f"Set {TOKEN} to a reviewer's token. `countersign reviewers add` prints one."
        )
    if not re.fullmatch(r"[!-~]+", token):
        raise click.ClickException(f"{TOKEN} holds a space or a character that no token has.")
    if url and not re.fullmatch(r"https?://\S+", url):
        raise click.ClickException(f"{URL} must be an address that begins http:// or https://.")

    # Imported here, because `countersign --help` loads every command and the SDK is slow to load.
    from countersign_cli.mcp_server import ApprovalsApi, reviewer_tools

    reviewer_tools(ApprovalsApi(token, url or None)).run("stdio")
