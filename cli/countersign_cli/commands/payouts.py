"""`countersign payouts`"""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.money import format_money, known_currency
from countersign_contracts.requests import REFUND
from countersign_contracts.topology import APPROVALS, REFUNDS
from countersign_contracts.typed_money import read_amount

HELD_AFTER_RESTORE = (
    "Payouts are held, because a restored backup has forgotten what was sent since. Import the "
    "shop's current orders with their refunds, then run `payouts reconcile --checked`."
)

note_option = click.option("--note", default="", help="Why, for the audit log.")


@click.group("payouts")
def command() -> None:
    """See the money and the tasks that go out, mark them as sent or done, and hold them back."""


@command.command("list")
@json_option
def list_payouts(as_json: bool) -> None:
    """Print every payout, oldest first."""
    payouts = every_payout(Stack.current())
    print_rows(payouts if as_json else map(_for_people, payouts), as_json)


@command.command("mark-sent")
@click.argument("ids", metavar="ID...", nargs=-1, required=True, type=click.UUID)
@click.option("--reference", help="The refund's id in the shop's records, or the bank's.")
@click.option(
    "--in-shop-records/--not-in-shop-records",
    default=None,
    help="Whether a refund that an export already shows is this one.",
)
def mark_sent(ids: tuple[UUID, ...], reference: str | None, in_shop_records: bool | None) -> None:
    """Say that the shop has sent these payouts, or done these tasks. Each ID is an approval's."""
    stack, refused = Stack.current(), []
    sent = {"reference": reference, "in_shop_records": in_shop_records}
    for id in dict.fromkeys(ids):
        try:
            payout = stack.call(APPROVALS, "POST", f"/payouts/{id}/sent", json=sent)
        except click.ClickException as refusal:
            refused.append(f"{id}: {refusal.message}")
        else:
            click.echo(_marked(payout))
    if refused:
        raise click.ClickException("\n".join(refused))


@command.command()
def restored() -> None:
    """Say that a backup was restored, which holds every payout until `reconcile --checked`."""
    Stack.current().call(REFUNDS, "POST", "/payouts/restored")
    click.echo(HELD_AFTER_RESTORE)


@command.command()
@click.option("--checked", is_flag=True, help="End the hold after a restore.")
def reconcile(checked: bool) -> None:
    """Compare refunds and disputes with Stripe's records now."""
    report = Stack.current().call(
        REFUNDS, "POST", "/payouts/reconcile", params={"checked": checked}, timeout=None
    )
    click.echo(f"Stripe: {report['refunds_seen']} refunds, {report['disputes_seen']} disputes.")
    if report["held_after_restore"]:
        click.echo(HELD_AFTER_RESTORE)
    elif checked:
        click.echo("Payouts are no longer held for the restore.")
    if report["problems"]:
        raise click.ClickException("\n".join(report["problems"]))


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


@command.command(context_settings={"ignore_unknown_options": True})  # so that -5 is an amount
@click.argument("currency")
@click.argument("amount")
@note_option
def cap(currency: str, amount: str, note: str) -> None:
    """Pay at most AMOUNT a day in CURRENCY, such as `USD 2500`. `none` lifts the cap."""
    try:
        currency = known_currency(currency)
        minor = None if amount.lower() == "none" else read_amount(amount, currency)
    except ValueError as error:
        raise click.ClickException(str(error)) from None
    if minor == 0:
        raise click.ClickException("A cap is more than zero. To pay nothing, pause payouts.")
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


def _marked(payout: dict[str, Any]) -> str:
    if payout["kind"] != REFUND:
        return f"Marked as done: {payout['summary']}."
    amount = format_money(payout["by_hand_minor"], payout["currency"])
    return f"Marked {amount} for {payout['order_id']} as sent."


def _for_people(payout: dict[str, Any]) -> dict[str, Any]:
    minor, task = payout["amount_minor"], "" if payout["kind"] == REFUND else payout["summary"]
    return {
        "date": payout["created_at"][:10],
        "order": payout["order_id"],
        "kind": payout["kind"],
        "amount": format_money(minor, payout["currency"]) if minor else "",
        **{name: payout[name] for name in ("status", "provider", "approval_id")},
        "detail": ". ".join(filter(None, [task, payout["detail"]])),
    }
