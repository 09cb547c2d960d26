"""Writes the public refund article from the policy, so that the two cannot disagree."""

from collections.abc import Iterator

from countersign_refunds.policy.policy import Bookings, Policy, Returns

TITLE = "Refund, return and cancellation policy"


def policy_article(policy: Policy) -> str:
    """Markdown, without its title. Who must approve what is the shop's own business."""
    sections = [
        *(_returns(policy.returns, policy.time_zone) if policy.returns else ()),
        *(_bookings(policy.bookings) if policy.bookings else ()),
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


def _count(number: int, unit: str) -> str:
    return f"{number} {unit}{'' if number == 1 else 's'}"
