"""Fills in what a wish needs besides its target: a variant, an address, a time or an amount."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import chain

from babel.numbers import NumberFormatError, parse_decimal

from countersign_contracts.money import decimals
from countersign_contracts.requests import Address
from countersign_refunds.orders.order import Order
from countersign_refunds.understanding.account import Account, LineKey
from countersign_refunds.understanding.commands import Target, Want, Wish
from countersign_refunds.understanding.lexicon import Cue, Word, has
from countersign_refunds.understanding.message import Message
from countersign_refunds.understanding.options import variants_wanted
from countersign_refunds.understanding.times import find_time

MOST_VARIANTS = 10


def filled(wish: Wish, words: Sequence[Word], message: Message, account: Account) -> Wish:
    """What the words do not speak of stays as it is."""
    orders = [account.purchases[target.order_id].order for target in wish.targets]
    match wish.want:
        case Want.SWAP:
            swaps = (_with_variants(each, words, message, account) for each in wish.targets)
            return wish.but(targets=tuple(chain.from_iterable(swaps)))
        case Want.NEW_ADDRESS:
            address = message.address or _address_meant(wish, words, message, account)
            return wish.but(address=address or wish.address)
        case Want.NEW_TIME if orders and orders[0].starts_at:
            zone, booked = account.policy.zone, wish.starts_at or orders[0].starts_at
            now, language = account.at.astimezone(zone), message.lexicon.language
            new = find_time(words, language, now, booked.astimezone(zone))
            return wish.but(starts_at=new or wish.starts_at)
        case Want.GOODWILL if len(orders) == 1:
            return wish.but(
                amount_minor=goodwill_in(words, orders[0], message) or wish.amount_minor
            )
        case Want.REFUND if has(words, Cue.STORE_CREDIT):
            cue = next(place for place, word in enumerate(words) if word.has(Cue.STORE_CREDIT))
            is_refused = has(words[max(0, cue - 3) : cue], Cue.NOT, Cue.INSTEAD_OF)
            return wish.but(store_credit=not is_refused)
    return wish


def _with_variants(
    target: Target, words: Sequence[Word], message: Message, account: Account
) -> list[Target]:
    """Of an order, those of its lines that come in what is asked for."""
    keys = [k for k in account.lines_of([target.order_id]) if target.line_id in (None, k.line_id)]
    wanted = {key: _variant_ids(key, target, words, message, account) for key in keys}
    lines = [
        target.but(line_id=key.line_id, variant_ids=ids)
        for key, ids in wanted.items()
        if ids or (ids is not None and len(keys) == 1)
    ]
    return lines or [target]


def _variant_ids(
    key: LineKey, target: Target, words: Sequence[Word], message: Message, account: Account
) -> tuple[str, ...] | None:
    line, variants, lexicon = account.lines[key], account.variants(key), message.lexicon
    offered = [variant for variant in variants if variant.id in (target.variant_ids or ())]
    # "No, the navy one" changes the variant that was chosen, and not the one that was bought.
    now = offered[0].options if len(offered) == 1 else line.options
    said = [word for word in words if not _names_the_item(word, key, message)]
    wanted = variants_wanted(said, offered, now, lexicon) if len(offered) > 1 else None
    wanted = wanted or variants_wanted(said, variants, now, lexicon)
    return None if wanted is None else tuple(variant.id for variant in wanted[:MOST_VARIANTS])


def goodwill_in(words: Sequence[Word], order: Order, message: Message) -> int | None:
    """A share of the order, a sum, or its shipping."""
    for word, following in zip(words, [*words[1:], None], strict=True):
        if word.has(Cue.AMOUNT) or (following and following.has(Cue.PERCENT, Cue.CURRENCY)):
            if (figure := _figure(word, message)) is None:
                continue
            if following and following.has(Cue.PERCENT):
                return int((order.total_minor - order.shipping_minor) * figure / 100)
            return int(figure.scaleb(decimals(order.currency)))
    return order.shipping_minor if has(words, Cue.SHIPPING) else None


def _address_meant(
    wish: Wish, words: Sequence[Word], message: Message, account: Account
) -> Address | None:
    """As in "my Leeds address" and "the one on my other order"."""
    others = set(account.other_addresses([target.order_id for target in wish.targets]).values())
    stems = {word.stem for word in words}
    named = {a for a in others if {word.stem for word in message.lexicon.name(a.city)} <= stems}
    is_pointed_at = has(words, Cue.OTHER, Cue.SAME) and has(words, Cue.ORDER, Cue.ORDERS)
    meant = others if is_pointed_at and len(others) == 1 else named
    return next(iter(meant)) if len(meant) == 1 else None


def _names_the_item(word: Word, key: LineKey, message: Message) -> bool:
    """The "wireless" of "the wireless earbuds" asks for nothing."""
    return any(word in each.words and key in each.keys for each in message.mentions)


def _figure(word: Word, message: Message) -> Decimal | None:
    try:
        typed = str(word.number) if word.number else word.text.strip("$€£¥")
        figure = parse_decimal(typed, message.lexicon.language, strict=True)
    except NumberFormatError:
        return None
    return figure if figure.is_finite() else None
