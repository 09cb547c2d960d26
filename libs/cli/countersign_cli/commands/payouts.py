"""`countersign payouts`"""

from collections.abc import Iterator
from typing import Any

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.money import format_money, known_currency, to_minor
from countersign_contracts.topology import APPROVALS, REFUNDS

note_option = click.option("--note", default="", help="Why, for the audit log.")


@click.group("payouts")
def command() -> None:
    """See the money that has gone out, and hold it back."""


@command.command("list")
@json_option
def list_payouts(as_json: bool) -> None:
    """Print every payout, oldest first."""
    payouts = every_payout(Stack.current())
    print_rows(payouts if as_json else map(_for_people, payouts), as_json)


@command.command()
@note_option
def pause(note: str) -> None:
    """Hold every payout until `resume`. Requests and decisions carry on."""
    _change_controls(paused=True, note=note)


@command.command()
@note_option
def resume(note: str) -> None:
    """Send what was held, within the daily caps."""
    _change_controls(paused=False, note=note)


@command.command()
@click.argument("currency")
@click.argument("amount")
@note_option
def cap(currency: str, amount: str, note: str) -> None:
    """Pay at most AMOUNT a day in CURRENCY, such as `USD 2500`. `none` lifts the cap."""
    try:
        currency = known_currency(currency)
        minor = None if amount.lower() == "none" else to_minor(amount, currency)
    except ValueError as error:
        raise click.ClickException(str(error)) from None
    _change_controls(daily_caps={currency: minor}, note=note)


def _change_controls(**change: Any) -> None:
    controls = Stack.current().call(APPROVALS, "PATCH", "/payout-controls", json=change)
    caps = [format_money(cap, currency) for currency, cap in controls["daily_caps"].items()]
    state = "paused" if controls["paused"] else "running"
    click.echo(f"Payouts are {state}. Daily caps: {', '.join(caps) or 'none'}.")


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
