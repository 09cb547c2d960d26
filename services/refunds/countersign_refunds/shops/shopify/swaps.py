"""What item changes and exchanges share: the new goods' price, and the difference."""

from dataclasses import replace
from fractions import Fraction

from countersign_contracts.money import format_money
from countersign_refunds.shops.live.jobs import ByHand, Done, Job, Outcome, Pending, Refused
from countersign_refunds.shops.shopify import refunding
from countersign_refunds.shops.shopify.client import Client, Rejected
from countersign_refunds.shops.shopify.records import LineItem, OrderRecord


def discount_on(new_price: int, old: LineItem, order: OrderRecord, *, is_same: bool) -> Fraction:
    """For each new unit, so that it costs what was approved. Shopify would charge the list price.

    A dearer variant keeps the old discount's amount, and a cheaper one its rate.
    """
    old_price = order.minor(old.original_unit_price_set)
    discount = Fraction(order.minor(old.discount_allocations), old.quantity)
    if is_same:
        return max(Fraction(0), new_price - old_price + discount)
    return discount if new_price >= old_price else discount * new_price / old_price


def balance_misfit(job: Job, order: OrderRecord, change_minor: int) -> str | None:
    """If what the customer owes has not changed by what was approved.

    We round against the customer, so Shopify's figure may be a cent a unit in their favor.
    """
    approved = job.request.due_minor - job.amount_minor
    if 0 <= approved - change_minor <= sum(job.units.values()):
        return None
    currency = order.presentment_currency_code
    return (
        f"Shopify changes what the customer owes by {format_money(change_minor, currency)}, "
        f"where {format_money(approved, currency)} was approved."
    )


async def settle(client: Client, job: Job, order: OrderRecord, misfit: str | None) -> Outcome:
    """The last step, once the goods have been swapped."""
    assert job.progress
    outcome: Outcome = Done()
    if refund := refunding.refund_of(job, order):
        outcome = refunding.outcome_of(refund, order)
    elif job.amount_minor:
        outcome = await _refund_the_difference(client, job, order)
    match outcome:
        case Done():
            due = format_money(job.request.due_minor, order.presentment_currency_code)
            collect = f"The customer owes {due}. Send the invoice from the order in Shopify."
            ends = [outcome.left_to_do, misfit, collect if job.request.due_minor else None]
            return Done(outcome.refund_id, " ".join(filter(None, ends)), rewrote_lines=True)
        case Pending():
            return replace(outcome, progress=job.progress)
        case Refused() | ByHand():
            swapped = "The items were swapped in Shopify, and only the difference is left to send."
            return ByHand(f"{swapped} {outcome.reason}")
    return outcome


async def _refund_the_difference(client: Client, job: Job, order: OrderRecord) -> Outcome:
    if isinstance(money := refunding.money_back(job, order), ByHand):
        return money
    try:
        return await refunding.create(client, job, order, money)
    except Rejected as error:
        return Refused(str(error))
