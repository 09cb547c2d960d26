"""Which waiting requests, or which of the wishes that were read back, a message takes back."""

from collections.abc import Sequence
from uuid import UUID

from countersign_contracts.clauses import Act
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.understanding.commands import Target, Want, Wish
from countersign_refunds.understanding.following_on import WishReader
from countersign_refunds.understanding.lexicon import Cue
from countersign_refunds.understanding.quantities import kept_count, means_all
from countersign_refunds.understanding.targets import Finder, narrowed
from countersign_refunds.understanding.topics import Topic, names_something_else


def withdrawals(
    topic: Topic, discussed: Sequence[UUID], finder: Finder, *, plain: bool
) -> list[Wish]:
    """With nothing named, only what is being discussed is withdrawn without a question."""
    waiting = list(finder.account.waiting())
    if topic.item:
        return _of_an_item(topic, discussed, finder, plain=plain)
    if is_of_an_order := bool(topic.order_ids or topic.beside):
        orders = finder.orders(topic, Want.WITHDRAWAL)
        waiting = [request for request in waiting if request.order_id in orders]
    if topic.has(Cue.EVERYTHING, Cue.BOTH) and waiting:
        return [_of([request], plain=False) for request in waiting]
    is_named = is_of_an_order or topic.has(Cue.REQUEST, Cue.REFUND, Cue.RETURN, Cue.SWAP)
    is_of_something_else = not is_named and any(map(names_something_else, topic.actions))
    at_hand = [request for request in waiting if request.approval_id in discussed]
    if at_hand and not topic.has(Cue.REQUESTS):
        plain = plain and len(at_hand) == 1 and not is_of_something_else
        return [_of([request], plain=plain, units=kept_count(topic)) for request in at_hand]
    return [] if is_of_something_else else [_of(waiting, plain=plain and is_named)]


def replaced(reader: WishReader, wishes: Sequence[Wish], kept: Sequence[Topic]) -> list[Wish]:
    """Those of the wishes at hand that no longer stand."""
    earlier, message = reader.at_hand, reader.finder.message
    asked = [wish for wish in wishes if not wish.want.only_reads]
    new = [wish for wish in asked if not any(map(wish.repeats, earlier))]
    unwanted = [wish for wish in earlier if any(_is_about(wish, topic) for topic in kept)]
    if message.has(Cue.MORE) and not reader.corrects:
        return unwanted
    if changed := [wish for wish in earlier if any(map(wish.overlaps, new)) or wish in unwanted]:
        return changed
    others = [wish for wish in earlier if not any(map(wish.repeats, asked))]
    if (reader.gap or message.has(Cue.ONLY)) and asked and not new:
        return others
    if new and reader.gap and Act.YES not in message.acts:
        return others
    # In a swap, "instead" speaks of the item's options.
    corrects = message.acts & {Act.CORRECT, Act.NO} or (
        reader.corrects and Act.SWAP not in message.acts
    )
    return [old for old in others if corrects and any(old.want is wish.want for wish in new)]


def _is_about(wish: Wish, topic: Topic) -> bool:
    return any(
        (target.order_id, target.line_id) in topic.keys
        or (not target.line_id and not target.whole and topic.is_in([target.order_id]))
        or (topic.is_order and target.order_id in topic.order_ids)
        for target in wish.targets
    )


def _of_an_item(
    topic: Topic, discussed: Sequence[UUID], finder: Finder, *, plain: bool
) -> list[Wish]:
    targets = [
        Target(
            order_id=request.order_id,
            line_id=key.line_id,
            quantity=kept_count(topic),
            approval_id=request.approval_id,
        )
        for request in finder.account.waiting()
        for key in finder.described(topic.keys, topic.words)
        if request.order_id == key.order_id
        if key.line_id in request.terms.units or not request.terms.lines
    ]
    meant = narrowed(targets, lambda target: target.approval_id in discussed)
    if len(meant) > 1 and means_all(topic):
        return [Wish(want=Want.WITHDRAWAL, targets=(target,)) for target in meant]
    return [Wish(want=Want.WITHDRAWAL, targets=tuple(meant), plain=plain)]


def _of(alternatives: Sequence[OpenedRequest], *, plain: bool, units: int | None = None) -> Wish:
    targets = [
        Target(order_id=each.order_id, approval_id=each.approval_id) for each in alternatives
    ]
    if units and len(lines := alternatives[0].terms.lines) == 1:
        targets = [targets[0].but(line_id=lines[0].line_id, quantity=units)]
    return Wish(want=Want.WITHDRAWAL, targets=tuple(targets), plain=plain)
