"""`countersign payouts`"""

from collections.abc import Iterator
from typing import Any

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.money import format_money
from countersign_contracts.topology import REFUNDS


@click.group("payouts")
def command() -> None:
    """See the money that has gone out."""


@command.command("list")
@json_option
def list_payouts(as_json: bool) -> None:
    """Print every payout, oldest first."""
    payouts = every_payout(Stack.current())
    print_rows(payouts if as_json else map(_for_people, payouts), as_json)


def every_payout(stack: Stack) -> Iterator[dict[str, Any]]:
    after = 0
    while page := stack.call(REFUNDS, "GET", "/payouts", params={"after": after}):
        after = page[-1]["position"]
        yield from page


def _for_people(payout: dict[str, Any]) -> dict[str, Any]:
    return {
        "date": payout["created_at"][:10],
        "order": payout["order_id"],
        "amount": format_money(payout["amount_minor"], payout["currency"]),
        **{name: payout[name] for name in ("status", "provider", "approval_id", "detail")},
    }
