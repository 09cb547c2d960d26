"""Writes the public refund article from the policy, so that the two cannot disagree."""

from collections.abc import Iterator

from babel import Locale

from countersign_contracts.money import format_money
from countersign_refunds.orders.phrases import day, listed
from countersign_refunds.policy.policy import Policy
from countersign_refunds.policy.sections import Bookings, Changes, Claims, Override, Returns

TITLE = "Refund, return and cancellation policy"
_COUNTRIES = Locale("en").territories


def policy_article(policy: Policy) -> str:
    """Markdown, without its title. Who must approve what is the shop's own business."""
    sections = [
        *(_returns(policy.returns, policy.time_zone) if policy.returns else ()),
        *(_bookings(policy.bookings) if policy.bookings else ()),
        *(_claims(policy.claims) if policy.claims else ()),
        *(_changes(policy.changes) if policy.changes else ()),
        *_exchanges_and_subscriptions(policy),
        (
            "How to ask for a refund",
            "Tell us in the chat which order or booking it is for. A member of our team reviews "
            "every refund before it is paid. Refunds for finished work and for subscriptions are "
            "decided case by case.",
        ),
    ]
    return "\n".join(f"## {heading}\n\n{text}\n" for heading, text in sections)


def _returns(returns: Returns, time_zone: str) -> Iterator[tuple[str, str]]:
    days = _count(returns.window_days, "day")
    yield (
        "Return policy: how long you have",
        f"You can return an item for a refund within {days} of its delivery. The return window "
        f"closes at the end of its last day, in the {time_zone.replace('_', ' ')} time zone. "
        f"Where we are not told of the delivery, we allow {_count(returns.transit_days, 'day')} "
        "for it after dispatch.",
    )
    shipping = "So is its share of shipping" if returns.refund_shipping else "Shipping is not"
    yield (
        "How much is refunded for a return",
        f"What you paid for the item is refunded: its price and tax, less its share of any "
        f"discount. {shipping}.",
    )
    yield from _return_terms(returns)
    categories = ", ".join(name.replace("_", " ") for name in returns.excluded_categories)
    yield (
        "Items that cannot be returned",
        "Final sale items cannot be returned or refunded."
        + (f" Nor can items in these categories: {categories}." if categories else ""),
    )
    yield (
        "Cancelling an order before it ships",
        "You can cancel an order until it ships, for a full refund that includes shipping. "
        "Once it has shipped, wait for its delivery and return it."
        if returns.cancel_before_shipping
        else "An order cannot be cancelled once it is placed. You can return it after delivery.",
    )


def _return_terms(returns: Returns) -> Iterator[tuple[str, str]]:
    fees = [format_money(fee, currency) for currency, fee in returns.fee.items() if fee]
    charges = [f"Each return costs {' or '.join(fees)}."] if fees else []
    if returns.restocking_percent:
        charges.append(f"We keep {returns.restocking_percent}% for restocking.")
    if charges:
        yield "Return fees", " ".join(charges)
    if returns.store_credit:
        free = ", which has no return fee" if fees else ""
        yield "Store credit", f"You can take a refund as store credit{free}."
    sending = [returns.instructions] if returns.instructions else []
    if returns.refund_on == "receipt":
        days = _count(returns.receive_within_days, "day")
        sending.append(f"We refund a return once it reaches us, within {days} of its approval.")
    if sending:
        yield "Sending a return back", "\n\n".join(sending)
    if returns.overrides:
        rows = [f"- {_override(override)}" for override in returns.overrides]
        lead = "Some returns have other terms. The first of these that fits an item applies."
        yield "Returns with other terms", "\n".join([lead, "", *rows])


def _override(override: Override) -> str:
    which = [listed(name.replace("_", " ") for name in override.categories or ["items"])]
    if override.countries:
        which.append(f"sent to {listed(str(_COUNTRIES[code]) for code in override.countries)}")
    if dates := override.placed_between:
        which.append(f"ordered from {day(dates[0])} to {day(dates[1])}")
    terms = []
    if override.until:
        at_least = " at least" if override.placed_between else ""
        terms.append(f"can be returned{at_least} until {day(override.until)}")
    if override.window_days is not None:
        terms.append(f"can be returned within {_count(override.window_days, 'day')} of delivery")
    if override.restocking_percent is not None:
        terms.append(f"have a restocking fee of {override.restocking_percent}%")
    if override.refund_on:
        terms.append(f"are refunded on {override.refund_on}")
    if override.refund_shipping is not None:
        terms.append(f"{'get' if override.refund_shipping else 'do not get'} their shipping back")
    sentence = f"{' '.join(which)} {listed(terms)}."
    return sentence[0].upper() + sentence[1:]


def _claims(claims: Claims) -> Iterator[tuple[str, str]]:
    photo = " We need a photo of the problem." if claims.photo_required else ""
    yield (
        "Damaged, wrong or missing items",
        f"Report it within {_count(claims.window_days, 'day')} of delivery, for a refund or a "
        f"replacement. There is no fee, and final sale items are covered too.{photo}",
    )
    yield (
        "Lost parcels",
        f"A parcel that has not come {_count(claims.lost_after_days, 'day')} after dispatch counts "
        "as lost. If the whole order is lost, its shipping is refunded too.",
    )


def _changes(changes: Changes) -> Iterator[tuple[str, str]]:
    allowed = {"delivery address": changes.address, "size or colour of an item": changes.items}
    sentences = (
        f"You can change the {what} until the order ships." if can else f"The {what} cannot change."
        for what, can in allowed.items()
    )
    yield "Changing an order before it ships", " ".join(sentences)


def _exchanges_and_subscriptions(policy: Policy) -> Iterator[tuple[str, str]]:
    if policy.exchanges:
        yield (
            "Exchanges",
            f"Within {_count(policy.exchanges.window_days, 'day')} of delivery, you can exchange "
            "an item for another size or colour of the same product that is in stock. There is no "
            "fee. We refund any difference in price, or ask you to pay it. Items that cannot be "
            "returned cannot be exchanged.",
        )
    if policy.subscriptions and policy.subscriptions.cancel:
        yield "Ending a subscription", "You can end it at any time. It runs until its next renewal."


def _bookings(bookings: Bookings) -> Iterator[tuple[str, str]]:
    paying = [tier for tier in bookings.tiers if tier.percent]
    rows = [
        f"- {_count(tier.hours_before, 'hour')} or more before it starts: {tier.percent}% refund"
        for tier in paying
    ]
    if paying and (least := paying[-1].hours_before):
        rows.append(f"- Less than {_count(least, 'hour')} before: no refund")
    lead = "The refund for a cancelled booking or appointment depends on how much notice you give."
    yield (
        "Cancellation policy for bookings",
        "\n".join([lead, "", *rows]) if rows else "Bookings are not refundable.",
    )
    if (hours := bookings.reschedule_until_hours) is not None:
        until = f"{_count(hours, 'hour')} before it starts" if hours else "it starts"
        yield "Moving a booking", f"You can move a booking to another time until {until}."


def _count(number: int, unit: str) -> str:
    return f"{number} {unit}{'' if number == 1 else 's'}"
