"""`countersign shop`"""

import json
import time
from typing import Any

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option
from countersign_contracts.topology import REFUNDS

LOOK_SECONDS = 0.3
REPORT_SECONDS = 3


@click.group("shop")
def command() -> None:
    """Work with the connected shop."""


@command.command("sync")
@click.option("--all", "everything", is_flag=True, help="Read everything, not only the changes.")
@json_option
def sync(everything: bool, as_json: bool) -> None:
    """Read the connected shop now, and wait until its orders and products are stored.

    The stack does the reading, so it goes on if you stop waiting.
    """
    stack = Stack.current()
    since = stack.call(REFUNDS, "POST", "/shop/sync", params={"everything": everything})
    reported_at = time.monotonic()
    while not (state := stack.call(REFUNDS, "GET", "/shop/sync", params=since))["done"]:
        if state["failure"]:
            raise click.ClickException(
                f"{state['failure']} What was read is kept, and the stack keeps trying."
            )
        if time.monotonic() - reported_at > REPORT_SECONDS:
            reported_at = time.monotonic()
            click.echo(_progress(state), err=True)
        time.sleep(LOOK_SECONDS)
    click.echo(json.dumps(state) if as_json else _summary(state))


def _progress(state: dict[str, Any]) -> str:
    left = f", about {state['remaining']:,} to go" if state["remaining"] else ""
    return f"Reading {state['subject']} from {state['shop']}: {state['read']:,} so far{left}."


def _summary(state: dict[str, Any]) -> str:
    counts = f"{state['orders']:,} orders and {state['products']:,} products"
    lines = [f"Up to date with {state['shop']}: {counts}."]
    if state["left_out"]:
        lines.append(f"{state['left_out']:,} could not be read, and were left out:")
        lines += [f"  {reason}" for reason in state["reasons"]]
    return "\n".join(lines)
