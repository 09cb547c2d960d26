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
        (
            "How a refund is paid",
            "A refund goes back to the card or account that you paid with. Once we have sent it, "
            "how long it takes to show there depends on your bank.",
        ),
    ]
    return "\n".join(f"## {heading}\n\n{text}\n" for heading, text in sections)


def _returns(returns: Returns, time_zone: str) -> Iterator[tuple[str, str]]:
    days = _count(returns.window_days, "day")
    yield (
        "Our refund policy: how returns work",
        f"Most items can be returned within {days} of delivery. To start a return, tell us in the "
        "chat what you would like to send back. We work out your refund, and a member of our team "
        "reviews it." + _other_terms(returns, "window_days", "until"),
    )
    yield (
        "Return policy: how long you have",
        f"You can return an item for a refund within {days} of its delivery, even if you have "
        f"just changed your mind. The return window closes at the end of its last day, in the "
        f"{time_zone.replace('_', ' ')} time zone. Where we are not told of the delivery, we allow "
        f"{_count(returns.transit_days, 'day')} for it after dispatch."
        + _other_terms(returns, "window_days", "until"),
    )
    shipping = (
        "You also get back its share of the shipping that you paid."
        if returns.refund_shipping
        else "The original shipping cost is not refunded."
    )
    yield (
        "How much is refunded for a return",
        "You get back what you paid for the item: its price and tax, less its share of any "
        f"discount. {' '.join([shipping, *_charges(returns)])}"
        + _other_terms(returns, "refund_shipping", "restocking_percent"),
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
    yield (
        "Return fees and restocking fees",
        (" ".join(_charges(returns)) or "We normally charge no fee for a return.")
        + _other_terms(returns, "restocking_percent"),
    )
    if returns.store_credit:
        free = ", which has no return fee" if any(returns.fee.values()) else ""
        yield "Store credit", f"You can take a refund as store credit instead of money{free}."
    if returns.instructions:
        yield "Sending a return back", returns.instructions
    days = _count(returns.receive_within_days, "day")
    yield (
        "When a return is refunded",
        (
            f"We refund a return once it reaches us, which must be within {days} of its approval."
            if returns.refund_on == "receipt"
            else "We refund a return once it is approved, without waiting to receive the item."
        )
        + _other_terms(returns, "refund_on"),
    )


def _charges(returns: Returns) -> list[str]:
    fees = [format_money(fee, currency) for currency, fee in returns.fee.items() if fee]
    charges = [f"Each return costs {' or '.join(fees)}."] if fees else []
    if returns.restocking_percent:
        charges.append(f"We keep {returns.restocking_percent}% for restocking.")
    return charges


def _other_terms(returns: Returns, *keys: str) -> str:
    """A section is quoted alone, so each names the overrides that bear on it."""
    overrides = list(returns.overrides)
    # Earlier ones stay whatever they change, since an item gets only the first that fits it.
    while overrides and overrides[-1].changes.keys().isdisjoint(keys):
        overrides.pop()
    if not overrides:
        return ""
    lead = "Some returns have other terms."
    if len(overrides) > 1:
        lead += " The first of these that fits an item applies."
    return "\n".join([f"\n\n{lead}\n", *(f"- {_override(override)}" for override in overrides)])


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
        terms.append(f"a restocking fee of {override.restocking_percent}%")
    if override.refund_on:
        terms.append(f"refunded on {override.refund_on}")
    if override.refund_shipping is not None:
        terms.append("shipping is refunded" if override.refund_shipping else "no shipping refund")
    sentence = f"{' '.join(which)}: {'; '.join(terms)}."
    return sentence[0].upper() + sentence[1:]


def _claims(claims: Claims) -> Iterator[tuple[str, str]]:
    photo = "We need a photo of the problem." if claims.photo_required else "A photo is optional."
    yield (
        "Damaged, wrong or missing items",
        "If an item arrives broken or faulty, is missing or is not what you ordered, report it "
        f"within {_count(claims.window_days, 'day')} of delivery, for a refund or a replacement. "
        f"There is no fee, and final sale items are covered too. {photo}",
    )
    yield (
        "Lost parcels",
        f"A package that has not arrived {_count(claims.lost_after_days, 'day')} after dispatch "
        "counts as lost, and you can ask for a refund or a replacement. If the whole order is "
        "lost, its shipping is refunded too.",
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
        yield (
            "Cancelling a subscription",
            "You can end a subscription at any time. It runs until its next renewal.",
        )


def _bookings(bookings: Bookings) -> Iterator[tuple[str, str]]:
    paying = [tier for tier in bookings.tiers if tier.percent]
    rows = [
        f"- {_count(tier.hours_before, 'hour')} or more before it starts"
        f"{_in_days(tier.hours_before)}: {tier.percent}% refund"
        for tier in paying
    ]
    if paying and (least := paying[-1].hours_before):
        rows.append(f"- Less than {_count(least, 'hour')} before: no refund")
    lead = (
        "If you cancel a booking, a visit or an appointment, what you get back depends on how much "
        "notice you give. Anything that is not refunded is the cancellation fee."
    )
    yield (
        "Cancellation policy for bookings",
        "\n".join([lead, "", *rows]) if rows else "Bookings are not refundable.",
    )
    if (hours := bookings.reschedule_until_hours) is not None:
        until = f"{_count(hours, 'hour')} before it starts" if hours else "it starts"
        yield (
            "Rescheduling a booking",
            f"You can move a booking or appointment to another day or time until {until}.",
        )


def _in_days(hours: int) -> str:
    days, rest = divmod(hours, 24)
    return f" (at least {_count(days, 'day')})" if days and not rest else ""


def _count(number: int, unit: str) -> str:
    return f"{number} {unit}{'' if number == 1 else 's'}"
