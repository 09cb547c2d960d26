"""Finds the first thing that a wish still lacks, and asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from countersign_contracts.conversation import Choice
from countersign_contracts.language import _
from countersign_contracts.money import format_money
from countersign_refunds.dialogue import wording
from countersign_refunds.dialogue.drafting import drafts_of
from countersign_refunds.kinds import forms
from countersign_refunds.kinds.kind import Assessment, Declined, Entitlement
from countersign_refunds.kinds.registry import assess
from countersign_refunds.orders.phrases import items, moment
from countersign_refunds.understanding.account import Account, LineKey
from countersign_refunds.understanding.agenda import Gap
from countersign_refunds.understanding.commands import Target, Want, Wish

MOST_CHOICES = 12
MOST_TRIED = 40
"""Alternatives. Each costs an assessment."""
UNNAMED_VARIANT = "?"
"""Stands for one that is wanted of an item that the catalog does not have."""


@dataclass(frozen=True)
class Offer:
    choice: Choice
    wish: Wish
    row: str = ""
    """How the reply's text lists it, if not by its label."""


@dataclass(frozen=True)
class Question:
    gap: Gap
    wish: Wish
    text: str
    offers: Sequence[Offer] = field(default_factory=tuple)


def examine(wish: Wish, account: Account, photos: int) -> Wish | Question:
    """The wish comes back when nothing is lacking, or when no answer could make it allowed."""
    wish = _without_the_impossible(wish, account)
    if len(wish.targets) != 1:
        return _which(wish, account)
    if wish.want.only_reads or wish.want in (Want.WITHDRAWAL, Want.GOODWILL):
        return wish
    [target] = wish.targets
    if wish.want.takes_items and not (target.line_id or target.whole):
        return _which_items(wish, account, photos)
    if target.line_id and not target.quantity and _left(target, account) <= 1:
        wish = wish.but(targets=(target.but(quantity=1),))
    if not isinstance(_trial(wish, account), Entitlement):
        return wish.but(want=Want.REFUND) if wish.want is Want.REMEDY else wish
    for lacking in (_how_many, _remedy, _variant, _address, _time):
        if isinstance(found := lacking(wish, account), Question):
            return found
        wish = found
    if forms.photo_for(account.policy, wish.reason) == "required" and not photos:
        ask = _("Please attach a photo that shows the problem, and tell me when you have.")
        return Question(Gap.PHOTO, wish, ask)
    return wish


def _trial(wish: Wish, account: Account) -> Assessment:
    """What the policy would say, with any answer that could still be given."""
    [target] = wish.targets
    purchase = account.with_nothing_waiting.purchases[target.order_id]
    if wish.want is Want.SWAP and target.line_id and not wish.reason.is_claim:
        key = LineKey(target.order_id, target.line_id)
        variants = [v.id for v in account.variants(key) if v.available] or [UNNAMED_VARIANT]
        other = next((id for id in variants if id != account.lines[key].variant_id), variants[0])
        wish = wish.but(targets=(target.but(variant_ids=(other,)),))
    [draft] = drafts_of([wish.but(address=None, starts_at=None)], account.with_nothing_waiting)
    return assess(account.policy, purchase, draft.request, account.at)


def _without_the_impossible(wish: Wish, account: Account) -> Wish:
    """A guess that the policy makes for the customer is read back."""
    if not (1 < len(wish.targets) <= MOST_TRIED and wish.want.takes_items):
        return wish

    def is_possible(target: Target) -> bool:
        is_left = _left(target, account) or target.approval_id or not target.line_id
        could_be = wish.want is Want.SWAP and not target.line_id
        verdict = None if could_be else _trial(wish.but(targets=(target,)), account)
        return bool(is_left) and not isinstance(verdict, Declined)

    alike = {(t.order_id, _name(t, account)): t for t in reversed(wish.targets)}
    distinct = [target for target in wish.targets if target in alike.values()]
    possible = list(filter(is_possible, distinct))
    if not possible and len({target.order_id for target in distinct}) == 1:
        possible = distinct[:1]
    possible = possible or distinct
    return wish.but(
        targets=tuple(possible), plain=wish.plain and (len(possible) > 1 or len(distinct) == 1)
    )


def _which(wish: Wish, account: Account) -> Question:
    orders = list(dict.fromkeys(target.order_id for target in wish.targets))
    if wish.want is Want.WITHDRAWAL:
        offers = [_request_offer(wish, target, account) for target in wish.targets]
        return Question(
            Gap.WHICH, wish, _("Which request shall I withdraw?"), offers[:MOST_CHOICES]
        )
    by_line = all(target.line_id for target in wish.targets)
    if not by_line or (len(orders) > 1 and len(wish.targets) > MOST_CHOICES):
        offers = [_order_offer(wish, id, account) for id in orders]
        return Question(Gap.WHICH, wish, _("Which order do you mean?"), offers[:MOST_CHOICES])
    offers = [_item_offer(wish, t, account, with_order=len(orders) > 1) for t in wish.targets]
    ask = _("Which item do you mean?")
    if len(orders) == 1:
        ask = _("Which items do you mean from {order}?").format(order=orders[0])
    return Question(Gap.WHICH, wish, ask, offers[:MOST_CHOICES])


def _which_items(wish: Wish, account: Account, photos: int) -> Wish | Question:
    [order] = wish.targets
    purchase = account.purchases[order.order_id]
    lines = purchase.remaining or purchase.order.lines_by_id
    found = examine(wish.but(targets=tuple(order.but(line_id=id) for id in lines)), account, photos)
    if isinstance(found, Wish) or found.gap is not Gap.WHICH or wish.want is Want.SWAP:
        return found
    everything = wish.but(targets=(order.but(whole=True),))
    offer = Offer(Choice(label=_("The whole order")), everything)
    return Question(found.gap, found.wish, found.text, [*found.offers, offer])


def _order_offer(wish: Wish, order_id: str, account: Account) -> Offer:
    purchase = account.purchases[order_id]
    label = f"{order_id}: {items(purchase.order.listing()[:3])}"
    own = tuple(target for target in wish.targets if target.order_id == order_id)
    row = wording.status(purchase, account.policy)
    return Offer(Choice(label=label, order_id=order_id), wish.but(targets=own), row)


def _item_offer(wish: Wish, target: Target, account: Account, *, with_order: bool) -> Offer:
    line = account.lines[LineKey(target.order_id, target.line_id or "")]
    label = _name(target, account) + (f" ({target.order_id})" if with_order else "")
    choice = Choice(label=label, order_id=target.order_id, variant_id=line.variant_id)
    return Offer(choice, wish.but(targets=(target,)))


def _request_offer(wish: Wish, target: Target, account: Account) -> Offer:
    request = account.request(target)
    label = _name(target, account) or wording.described(request)
    label = label[:1].upper() + label[1:] + (f" ({target.order_id})" if target.line_id else "")
    return Offer(
        Choice(label=label, order_id=target.order_id), wish.but(targets=(target,), plain=True)
    )


def _how_many(wish: Wish, account: Account) -> Wish | Question:
    [target] = wish.targets
    if target.quantity or not target.line_id:
        return wish
    left, line = _left(target, account), account.lines[LineKey(target.order_id, target.line_id)]
    ask = _("{order} has {count} × {item}. How many do you mean?")
    offers = [
        Offer(Choice(label=str(count)), wish.but(targets=(target.but(quantity=count),)))
        for count in range(1, left + 1 if left <= MOST_CHOICES else 0)
    ]
    return Question(
        Gap.HOW_MANY, wish, ask.format(order=target.order_id, count=left, item=line.name), offers
    )


def _remedy(wish: Wish, account: Account) -> Wish | Question:
    if wish.want is not Want.REMEDY:
        return wish
    refund, replacement = wish.but(want=Want.REFUND), wish.but(want=Want.SWAP)
    if not isinstance(_trial(replacement, account), Entitlement):
        return refund.but(plain=False)
    offers = [
        Offer(Choice(label=_("A refund")), refund),
        Offer(Choice(label=_("A replacement")), replacement),
    ]
    [draft] = drafts_of([refund], account)
    ask = _("Let's put that right. Would you like a refund or a replacement for {items} ({order})?")
    what = {"items": items(draft.request.terms.lines), "order": draft.request.order_id}
    return Question(Gap.REMEDY, wish, ask.format(**what), offers)


def _variant(wish: Wish, account: Account) -> Wish | Question:
    [target] = wish.targets
    is_a_replacement = wish.reason.is_claim and target.variant_ids is None
    if wish.want is not Want.SWAP or is_a_replacement or not target.line_id:
        return wish
    key = LineKey(target.order_id, target.line_id)
    line, purchase = account.lines[key], account.purchases[key.order_id]
    others = [v for v in account.variants(key) if v.available and v.id != line.variant_id]
    wanted = [v for v in account.variants(key) if v.id in (target.variant_ids or ())]
    in_stock = [variant for variant in wanted if variant.available]
    if len(in_stock) == 1:
        chosen = target.but(variant_ids=(in_stock[0].id,))
        return wish.but(targets=(chosen,), plain=wish.plain and len(wanted) == 1)
    if not others:
        return wish.but(plain=False)  # the same again is all that there is
    ask = _("What would you like instead of {item}?").format(item=wording.item(line))
    if wanted and not in_stock:
        sorry = _("Sorry, {item} in {options} is out of stock.")
        ask = wording.sentences(
            sorry.format(item=line.name, options=wanted[0].label), _("These are in stock:")
        )
    elif target.variant_ids == ():
        ask = wording.sentences(_("I can find none that has all of that."), ask)
    nearest = (wanted[0] if wanted else line).options.items()
    others.sort(key=lambda variant: len(variant.options.items() - nearest))
    offers = [
        Offer(
            Choice(label=variant.label, order_id=key.order_id, variant_id=variant.id),
            wish.but(targets=(target.but(variant_ids=(variant.id,)),)),
            f"{variant.label}: {format_money(variant.price_minor, purchase.order.currency)}",
        )
        for variant in (in_stock or others)[:MOST_CHOICES]
    ]
    open_again = target if in_stock else target.but(variant_ids=None)
    return Question(Gap.VARIANT, wish.but(targets=(open_again,)), ask, offers)


def _address(wish: Wish, account: Account) -> Wish | Question:
    if wish.want is not Want.NEW_ADDRESS or wish.address:
        return wish
    order_id = wish.targets[0].order_id
    known = dict.fromkeys(account.other_addresses([order_id]).values())
    offers = [Offer(Choice(label=str(each)), wish.but(address=each)) for each in known]
    ask = _("Where should {order} go? Please give the street, town, postal code and country.")
    return Question(Gap.ADDRESS, wish, ask.format(order=order_id), offers[:3])


def _time(wish: Wish, account: Account) -> Wish | Question:
    order = account.purchases[wish.targets[0].order_id].order
    if wish.want is not Want.NEW_TIME or wish.starts_at or not order.starts_at:
        return wish
    ask = _("{order} is booked for {time}. Which day and time would you like instead?")
    return Question(
        Gap.TIME,
        wish,
        ask.format(order=order.id, time=moment(order.starts_at, account.policy.zone)),
    )


def _left(target: Target, account: Account) -> int:
    return account.left(LineKey(target.order_id, target.line_id or ""))


def _name(target: Target, account: Account) -> str:
    """Two lines that share it cannot be told apart, and need not be."""
    order = account.purchases[target.order_id].order
    return wording.item(order.lines_by_id[target.line_id], order.currency) if target.line_id else ""
