"""Whether a wish has only one reading. Whatever it took a guess to find is read back."""

from countersign_contracts.clauses import Act
from countersign_refunds.understanding.commands import Want, Wish
from countersign_refunds.understanding.lexicon import Cue, has
from countersign_refunds.understanding.message import Part
from countersign_refunds.understanding.quantities import counts_in
from countersign_refunds.understanding.targets import Finder
from countersign_refunds.understanding.topics import AN_ORDER, Topic, names_something_else
from countersign_refunds.understanding.weighing import (
    ACTIONS,
    CLAIMS,
    FOR_MONEY,
    REQUESTS,
    SIGNS,
    has_sign,
)

OVERRULED = 0.3
"""The chance of an act that counts for something, though another was taken."""


def asks_plainly(part: Part) -> bool:
    """It takes both the classifier and a word that says so, with nothing odd before that word."""
    sign = next((n for n, word in enumerate(part.words) if word.has(*SIGNS.get(part.act, ()))), 0)
    before = part.words[:sign] if part.act not in CLAIMS else ()
    is_hedged = has(before, Cue.PAST, Cue.NOT) or not set(before).isdisjoint(part.unread)
    return part.is_sure and has_sign(part, part.act) and not is_hedged


def is_plain(wish: Wish, topic: Topic, finder: Finder) -> bool:
    if wish.want.only_reads:
        return topic.part is not None
    if wish.want is Want.WITHDRAWAL:
        return bool(topic.item or topic.order_ids)
    doubts = (
        _is_unnamed,
        _is_far_from_its_verb,
        _has_unread_words,
        _has_other_numbers,
        _is_qualified,
    )
    return finder.message.is_whole and not any(doubt(wish, topic, finder) for doubt in doubts)


def _is_qualified(wish: Wish, topic: Topic, finder: Finder) -> bool:
    """Another clause may take it back or change it: "but I adore it", "I want the tall one"."""
    parts = finder.message.parts
    asking = [part for part in parts if part.act in REQUESTS]
    others = [part for part in parts if part not in asking and not _is_of_another(part, topic)]
    for part in others if asking else ():
        comes_after = parts.index(part) > parts.index(asking[0])
        is_reserved = comes_after and part.has(Cue.BUT) and not counts_in(part)
        was_overruled = (
            part.act not in ACTIONS
            and any(
                chance >= OVERRULED
                for act, chance in part.chances.items()
                if act in ACTIONS - CLAIMS
            )
            and part.has(Cue.WHERE, Cue.SWAP, *FOR_MONEY)
        )
        names_an_option = (
            wish.want is Want.REFUND
            and comes_after
            and part.act is Act.REMARK
            and _is_a_choice(part)
        )
        is_of_it = part in topic.parts and (
            part.text.endswith("?") or part.act in (Act.KEEP, Act.WITHDRAW)
        )
        if (
            is_reserved
            or was_overruled
            or names_an_option
            or (is_of_it and wish.want is not Want.SWAP)
        ):
            return True
    return False


def _is_of_another(part: Part, topic: Topic) -> bool:
    return part not in topic.parts and bool(part.mentions or part.order_ids)


def _is_a_choice(part: Part) -> bool:
    return (bool(part.options) and not part.has(Cue.TOO)) or part.has(Cue.ONE, Cue.MEANT)


def _is_unnamed(wish: Wish, topic: Topic, finder: Finder) -> bool:
    if topic.is_unrecognised or (topic.item and not (topic.item.is_clear or finder.offered)):
        return True
    if len(wish.targets) != 1:
        return False  # the customer will say which
    [target] = wish.targets
    if topic.item:
        return (target.order_id, target.line_id) not in topic.keys and wish.want.takes_items
    has_several_lines = len(finder.account.lines_of([target.order_id])) > 1
    if topic.part is None:
        is_in_focus = list(finder.in_focus) == [target.order_id]
        return not is_in_focus or (
            target.whole and has_several_lines and not topic.has(Cue.EVERYTHING)
        )
    return not (topic.order_ids or topic.beside or topic.has(*AN_ORDER))


def _is_far_from_its_verb(_wish: Wish, topic: Topic, finder: Finder) -> bool:
    """An "it" is plain only if the message names nothing else that it could be."""
    if topic.part is None or (topic.part.act in CLAIMS and len(finder.message.mentions) < 2):
        return False
    if any(
        part.mentions or part.order_ids
        for part in topic.actions
        if part in topic.parts and part.act not in CLAIMS
    ):
        return bool(topic.item and topic.beside)
    if topic.part.act is Act.DETAIL:
        return any(part.sentence != topic.part.sentence for part in topic.actions)
    own = {*topic.keys, *(key for each in topic.beside for key in each.keys if topic.is_order)}
    others = [each for each in finder.message.mentions if own.isdisjoint(each.keys)]
    is_misnamed = any(map(names_something_else, topic.actions))
    return bool(others) or is_misnamed or topic.part.act is Act.KEEP or len(topic.keys) > 1


def _has_unread_words(wish: Wish, topic: Topic, finder: Finder) -> bool:
    """Where they could narrow what is meant: "the longer skateboard", "the most ventilation"."""
    if wish.want is Want.SWAP:
        parts = [part for part in topic.parts if part.act in (Act.SWAP, Act.DETAIL)]
        return any(part.unread or part.has(Cue.SOME, Cue.MORE) for part in parts)
    if any(
        part.unread
        for part in topic.actions
        if part.act is Act.REFUND and part is not topic.part and not part.mentions
    ):
        return True  # "I return from holiday on Monday"
    if topic.part and topic.item:
        unread = set(topic.part.unread)
        return not unread.isdisjoint(topic.part.before(topic.item)[-2:]) or (
            len(topic.keys) > 1 and bool(unread)
        )
    lines = finder.account.lines_of(target.order_id for target in wish.targets)
    is_widened = len(lines) > len(wish.targets) and any(target.whole for target in wish.targets)
    asking = [part for part in topic.parts if part.act in (Act.REFUND, Act.DETAIL)]
    return is_widened and not topic.has(Cue.EVERYTHING) and any(part.unread for part in asking)


def _has_other_numbers(wish: Wish, topic: Topic, finder: Finder) -> bool:
    """Any number that is not the quantity may have been meant to be."""
    if not wish.want.takes_items or len(wish.targets) != 1:
        return False
    [target] = wish.targets
    lines = finder.account.purchases[target.order_id].order.lines_by_id
    bought = sum(line.quantity for id, line in lines.items() if target.line_id in (None, id))
    numbers = {word.number for part in topic.parts for word in counts_in(part)}
    is_asked_next = target.quantity is None and not target.whole and bought > 1
    is_borrowed = (
        topic.part and topic.part.act is Act.REMARK and not any(map(counts_in, topic.actions))
    )
    if numbers and is_borrowed and bought > 1 and not is_asked_next:
        return True
    return not is_asked_next and not numbers <= {target.quantity, bought}
