"""`countersign ask`"""

import time
from typing import Any

import click

from countersign_cli.client import Stack
from countersign_cli.demo import CUSTOMER
from countersign_cli.output import json_option, print_rows

# Longer than the gateway takes to hand an unanswered turn to a person.
PATIENCE_SECONDS = 120
_OF_A_REPLY = ("outcome", "text", "citations", "approval_id", "requests", "choices", "language")


@click.command("ask")
@click.argument("text")
@click.option(
    "--as", "email", default=CUSTOMER, show_default=True, metavar="EMAIL", help="The customer."
)
@click.option("--conversation", metavar="ID", help="Continue this conversation.")
@json_option
def command(text: str, email: str, conversation: str | None, as_json: bool) -> None:
    """Send one message as a customer, and print the reply with its sources."""
    stack = Stack.current()
    [token] = stack.customer_tokens([email])
    request = {"message": text, "conversation_id": conversation}
    reply = stack.call_as_customer(token, "POST", "/v1/chat", json=request)
    if "outcome" not in reply:
        click.echo("Still waiting for the reply...", err=True)
        reply |= _late_reply(stack, token, reply)
    if as_json:
        print_rows([reply], as_json)
        return
    click.echo(reply["text"] + "\n")
    heading = "Suggested" if reply["outcome"] == "suggested" else "Source"
    for citation in reply["citations"]:
        place = " > ".join(dict.fromkeys(filter(None, (citation["title"], citation["section"]))))
        click.echo(f"{heading}: {place} ({citation['url'] or citation['article_id']})")
    if reply["choices"]:
        click.echo("Choices: " + " | ".join(choice["label"] for choice in reply["choices"]))
    click.echo(f"[{reply['outcome']}] To go on: --conversation {reply['conversation_id']}")


def _late_reply(stack: Stack, token: str, accepted: dict[str, Any]) -> dict[str, Any]:
    path = f"/v1/conversations/{accepted['conversation_id']}"
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        for message in stack.call_as_customer(token, "GET", path)["messages"]:
            if message["turn_id"] == accepted["turn_id"] and message["role"] != "customer":
                return {key: message[key] for key in _OF_A_REPLY}
        time.sleep(0.5)
    raise click.ClickException(
        f"The message was accepted, but has no reply yet. It will appear at {path}."
    )
