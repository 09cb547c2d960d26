"""From what is said of one topic to what is wanted of it."""

from collections.abc import Iterator

from countersign_contracts.clauses import Act
from countersign_contracts.requests import Reason
from countersign_refunds.orders.order import Status
from countersign_refunds.understanding.account import LineKey
from countersign_refunds.understanding.acts import has_sign
from countersign_refunds.understanding.commands import Target, Want, Wish
from countersign_refunds.understanding.lexicon import Cue, has
from countersign_refunds.understanding.plainness import asks_plainly, is_plain
from countersign_refunds.understanding.slots import filled, goodwill_in
from countersign_refunds.understanding.targets import Alternatives, Finder
from countersign_refunds.understanding.topics import Topic

_WANT_OF_ACT = {
    Act.REFUND: Want.REFUND,
    Act.QUOTE: Want.REFUND,
    Act.SWAP: Want.SWAP,
    Act.CHANGE_ADDRESS: Want.NEW_ADDRESS,
    Act.RESCHEDULE: Want.NEW_TIME,
    Act.END_SUBSCRIPTION: Want.END_SUBSCRIPTION,
    Act.GOODWILL: Want.GOODWILL,
    Act.DAMAGED: Want.REMEDY,
    Act.WRONG_ITEM: Want.REMEDY,
    Act.NOT_RECEIVED: Want.REMEDY,
    Act.ORDER_STATUS: Want.ORDER_STATUS,
    Act.REFUND_STATUS: Want.REQUEST_STATUS,
}
_REASON_OF_ACT = {
    Act.DAMAGED: Reason.DAMAGED,
    Act.WRONG_ITEM: Reason.WRONG_ITEM,
    Act.NOT_RECEIVED: Reason.NOT_RECEIVED,
}
# Said of one thing, the first of each pair is only a way of saying the second.
_IMPLIED_BY = (
    (Want.REMEDY, Want.REFUND),
    (Want.REMEDY, Want.SWAP),
    (Want.REMEDY, Want.GOODWILL),
    (Want.REFUND, Want.SWAP),
    (Want.GOODWILL, Want.REFUND),
    (Want.END_SUBSCRIPTION, Want.REFUND),
)
_NOT_SENT = {Status.PENDING, Status.SCHEDULED, Status.ACTIVE}


def sketches_of(topic: Topic) -> list[Wish]:
    """What is wanted, as yet of no order."""
    plain: dict[Want, bool] = {}
    for part in topic.actions:
        if want := _WANT_OF_ACT.get(part.act):
            plain[want] = plain.get(want, False) or asks_plainly(part)
    claims = [part for part in topic.actions if part.act in _REASON_OF_ACT]
    for implied, said in _IMPLIED_BY:
        if implied in plain and said in plain:
            was_plain = plain.pop(implied)
            is_harmless = (implied is Want.REMEDY and was_plain) or topic.has(Cue.AMOUNT)
            plain[said] = plain[said] and is_harmless
    wants = [want for want in plain if not want.only_reads] or list(plain)
    return [
        Wish(
            want=want,
            reason=_REASON_OF_ACT[claims[-1].act]
            if claims and want.takes_items
            else Reason.CHANGED_MIND,
            only_asking=want is Want.REFUND and Act.QUOTE in topic.acts,
            additional=topic.has(Cue.MORE),
            plain=plain[want],
        )
        for want in wants
    ]


def wishes_for(topic: Topic, sketch: Wish, finder: Finder) -> Iterator[Wish]:
    for targets in finder.find(topic, sketch.want):
        wish = sketch.but(targets=_with_what_was_known(targets, finder.offered))
        wish = wish.but(
            plain=(sketch.plain or sketch.want.only_reads) and is_plain(wish, topic, finder)
        )
        wish = _as_it_applies(wish, topic, finder)
        yield filled(wish, topic.words, finder.message, finder.account)


def unspoken_swaps(topic: Topic, finder: Finder) -> list[Wish]:
    """With no verb that was understood, naming another option of an item still asks for it."""
    wishes = (
        wishes_for(topic, Wish(want=Want.SWAP), finder) if topic.item or topic.order_ids else ()
    )
    return [wish for wish in wishes if any(target.variant_ids for target in wish.targets)]


def _as_it_applies(wish: Wish, topic: Topic, finder: Finder) -> Wish:
    """The same words ask for different things of a parcel, a booking and a subscription."""
    statuses = {finder.account.purchases[target.order_id].status for target in wish.targets}
    orders = tuple(dict.fromkeys(Target(order_id=target.order_id) for target in wish.targets))
    if not statuses:
        return wish
    if wish.reason.is_claim and statuses <= _NOT_SENT:
        want = Want.ORDER_STATUS if wish.want is Want.REMEDY else wish.want
        wish = wish.but(want=want, reason=Reason.CHANGED_MIND, plain=False)
    match wish.want:
        case Want.REFUND if statuses == {Status.ACTIVE} and not topic.has(Cue.REFUND):
            return wish.but(want=Want.END_SUBSCRIPTION, targets=orders)
        case Want.REFUND if _keeps_the_goods(wish, topic, finder):
            return wish.but(want=Want.GOODWILL, targets=orders)
        case Want.END_SUBSCRIPTION if statuses <= {Status.PENDING, Status.SCHEDULED}:
            [refund, *_] = wishes_for(topic, wish.but(want=Want.REFUND, plain=False), finder)
            return refund if refund.want is Want.REFUND else wish
        case Want.SWAP if statuses == {Status.SCHEDULED}:
            return wish.but(want=Want.NEW_TIME, targets=orders)
        case Want.REFUND | Want.NEW_ADDRESS | Want.NEW_TIME if not wish.plain:
            near = [p for p in topic.actions if topic.part and p.sentence == topic.part.sentence]
            is_borrowed = topic.part and topic.part.act is Act.DETAIL and not near
            is_misread = is_borrowed or not any(has_sign(part, part.act) for part in topic.actions)
            return next(iter(unspoken_swaps(topic, finder) if is_misread else ()), wish)
    return wish


def _keeps_the_goods(wish: Wish, topic: Topic, finder: Finder) -> bool:
    """Money is asked for, less than the goods cost, and nothing is to go back."""
    asking, target = topic.asking, wish.targets[0]
    if has(asking, Cue.RETURN, Cue.CANCEL):
        return False
    if has(asking, Cue.PERCENT) or (has(asking, Cue.SHIPPING) and not wish.reason.is_claim):
        return not any(word.number == 100 for word in asking)
    order = finder.account.purchases[target.order_id].order
    if has(asking, Cue.AMOUNT, Cue.CURRENCY) and (
        asked := goodwill_in(asking, order, finder.message)
    ):
        line = finder.account.lines.get(LineKey(order.id, target.line_id or ""))
        lines = [line] if line else order.lines
        return asked < min(each.unit_price_minor for each in lines)
    says_to_keep_it = topic.part and topic.part.act is Act.KEEP and topic.part.has(Cue.KEEP)
    is_for_a_discount = topic.has(Cue.AMENDS) and not wish.reason.is_claim
    return Act.GOODWILL in topic.acts or is_for_a_discount or bool(says_to_keep_it)


def _with_what_was_known(targets: Alternatives, offered: Alternatives) -> Alternatives:
    """An answer that says which keeps what the question knew of each alternative."""
    found: list[Target] = []
    for target in targets:
        known = [
            each.but(quantity=target.quantity or each.quantity)
            for each in offered
            if each.order_id == target.order_id and each.line_id
            if target.line_id == each.line_id
            or not (
                target.line_id or (target.whole and len(offered) > 1 and _of_one_order(offered))
            )
        ]
        found += known or [target]
    return tuple(found)


def _of_one_order(targets: Alternatives) -> bool:
    return len({target.order_id for target in targets}) == 1
