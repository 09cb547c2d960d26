"""`countersign audit`"""

from typing import BinaryIO

import click

from countersign_approvals.audit import export as audit_csv
from countersign_cli.client import Stack
from countersign_cli.commands.payouts import every_payout
from countersign_cli.output import json_option, print_rows
from countersign_contracts.topology import APPROVALS

BATCH = 1000


@click.group("audit")
def command() -> None:
    """Verify and export the audit log."""


@command.command()
@json_option
def verify(as_json: bool) -> None:
    """Exit 0 only if the log is whole and every payout has its decision."""
    stack = Stack.current()
    payouts = list(every_payout(stack))
    verdict = stack.call(APPROVALS, "POST", "/audit/check-log", timeout=None)
    for first in range(0, len(payouts), BATCH):
        batch = payouts[first : first + BATCH]
        verdict["problems"] += stack.call(APPROVALS, "POST", "/audit/check-payouts", json=batch)
    if as_json:
        print_rows([verdict | {"payouts": len(payouts)}], as_json)
    if verdict["problems"]:
        raise click.ClickException("\n".join(["The record is not whole.", *verdict["problems"]]))
    if not as_json:
        click.echo(
            f"The log is whole ({verdict['entries']:,} entries), and all {len(payouts):,} payouts "
            f"have their decisions.\nLast hash: {verdict['last_hash'] or 'none'}"
        )


@command.command()
@click.argument("file", type=click.File("wb"), default="-")
def export(file: BinaryIO) -> None:
    """Write the log as CSV, to FILE or standard output."""
    stack, cursor, header = Stack.current(), "", audit_csv.HEADER
    while cursor is not None:
        page = stack.call(APPROVALS, "GET", "/audit", params={"cursor": cursor, "limit": 500})
        file.write((header + audit_csv.rows(page["items"])).encode())
        cursor, header = page["next"], ""
