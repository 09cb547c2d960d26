"""Whether a wish has only one reading. It has if nothing in the message is left unexplained."""

from collections.abc import Sequence

from countersign_contracts.clauses import Act
from countersign_refunds.understanding.acts import CLAIMS, FOR_MONEY, REQUESTS, SIGNS, has_sign
from countersign_refunds.understanding.commands import Want, Wish
from countersign_refunds.understanding.lexicon import Cue, Word, has
from countersign_refunds.understanding.message import Message, Part
from countersign_refunds.understanding.quantities import counts_in
from countersign_refunds.understanding.targets import Finder
from countersign_refunds.understanding.topics import AN_ORDER, Topic, names_something_else

# Each can turn a request into a question, a condition, a choice or its opposite.
_HEDGES = (Cue.NOT, Cue.UNWANTED, Cue.OR, Cue.EXCEPT, Cue.WHAT_IF, Cue.PAST, Cue.SOME)
_SECOND_THOUGHTS = (Act.NO, Act.WITHDRAW, Act.CORRECT)
WORDS_IN_PASSING = 2
"""Unknown ones that may follow an item, as in "the lamp that I bought for my mother"."""


def asks_plainly(part: Part) -> bool:
    """It takes both the classifier and a word that says so, with nothing odd before that word."""
    if part.act in CLAIMS:
        return part.is_sure and has_sign(part, part.act)
    is_reported = not set(part.up_to(*SIGNS.get(part.act, ()))).isdisjoint(part.unread)
    return part.is_sure and has_sign(part, part.act) and not is_reported


def withdraws_plainly(part: Part, message: Message) -> bool:
    """Unlike "Keep me posted" and "Can I still change my mind?"."""
    is_hedged = part.is_a_question or message.has(Cue.WHAT_IF) or counts_in(part)
    return part.is_sure and not is_hedged and not part.unread


def is_plain(wish: Wish, topic: Topic, finder: Finder) -> bool:
    if wish.want.only_reads:
        return topic.part is not None
    if wish.want is Want.WITHDRAWAL:
        return bool(topic.item or topic.order_ids)
    message = finder.message
    asking = [p for p in (*topic.actions, *topic.parts) if p.act in {*REQUESTS, Act.DETAIL}]
    return (
        message.is_whole
        and _is_named(wish, topic, finder)
        and _is_near_its_verb(topic, message)
        and all(_is_all_read(part, wish, topic) for part in asking if part.act not in CLAIMS)
        and _has_no_other_number(wish, topic, finder)
        and not any(_qualifies(p, wish, topic, message) for p in message.parts if p not in asking)
    )


def _is_named(wish: Wish, topic: Topic, finder: Finder) -> bool:
    if topic.is_unrecognised or (topic.item and not (topic.item.is_clear or finder.offered)):
        return False
    if len(wish.targets) != 1:
        return True  # the customer will say which
    [target] = wish.targets
    if topic.item:
        return (target.order_id, target.line_id) in topic.keys or not wish.want.takes_items
    in_passing = [m for m in finder.message.mentions if m not in topic.beside]
    may_be_a_part = any(key.order_id == target.order_id for m in in_passing for key in m.keys)
    if target.whole and may_be_a_part and not topic.has(Cue.EVERYTHING):
        return len(finder.account.lines_of([target.order_id])) == 1
    if topic.part:
        return bool(topic.order_ids or topic.beside or topic.has(*AN_ORDER))
    is_widened = target.whole and len(finder.account.lines_of([target.order_id])) > 1
    return [*finder.in_focus] == [target.order_id] and (topic.has(Cue.EVERYTHING) or not is_widened)


def _is_near_its_verb(topic: Topic, message: Message) -> bool:
    """An "it" is, only if the message names nothing else that it could be."""
    if topic.part is None:
        return True
    verbs = [part for part in topic.actions if part.act not in CLAIMS] or topic.actions
    if any(part.mentions or part.order_ids for part in verbs if part in topic.parts):
        return not (topic.item and topic.beside)
    if topic.part.act is Act.DETAIL:
        return all(part.sentence == topic.part.sentence for part in verbs)
    own = {*topic.keys, *(key for each in topic.beside for key in each.keys if topic.is_order)}
    has_rivals = len(topic.keys) > 1 or any(own.isdisjoint(m.keys) for m in message.mentions)
    return not (has_rivals or topic.part.act is Act.KEEP or any(map(names_something_else, verbs)))


def _is_all_read(part: Part, wish: Wish, topic: Topic) -> bool:
    hedges = [word for word in part.words if word.has(*_HEDGES)]
    if part.act in (Act.QUOTE, Act.GOODWILL):
        return True  # neither opens anything
    is_limited = topic.has(Cue.EVERYTHING) and part.has(Cue.AMOUNT, Cue.CURRENCY)
    if is_limited or any(not word.has(Cue.SOME) or topic.item for word in hedges):
        return False
    if wish.want is Want.SWAP:
        return not part.unread and not part.has(Cue.MORE, Cue.SOME)
    in_passing = _after_its_name(part, topic)[1:] if len(topic.keys) == 1 else ()
    return len(part.unread) <= WORDS_IN_PASSING and set(part.unread) <= set(in_passing)


def _after_its_name(part: Part, topic: Topic) -> Sequence[Word]:
    return part.after(topic.item) if topic.item and part is topic.part else ()


def _has_no_other_number(wish: Wish, topic: Topic, finder: Finder) -> bool:
    """Any that is not the quantity may have been meant to be."""
    if not wish.want.takes_items or len(wish.targets) != 1:
        return True
    [target] = wish.targets
    lines = finder.account.purchases[target.order_id].order.lines_by_id
    bought = sum(line.quantity for id, line in lines.items() if target.line_id in (None, id))
    if target.quantity is None and not target.whole and bought > 1:
        return True  # the customer will say how many
    numbers = {word.number for part in topic.parts for word in counts_in(part)}
    is_from_a_story = topic.part and topic.part.act is Act.REMARK and bought > 1
    if numbers and is_from_a_story and not any(map(counts_in, topic.actions)):
        return False
    return numbers <= {target.quantity, bought}


def _qualifies(part: Part, wish: Wish, topic: Topic, message: Message) -> bool:
    """Whether another clause may take the request back, or change it."""
    if part.act in REQUESTS or (part.act is Act.QUESTION and not part.has(Cue.IT)):
        return False
    if part.has(Cue.WHAT_IF) and part.act is not Act.YES:
        return True
    if part.act is Act.KEEP:  # plain only if it is all of another thing that stays
        is_another = part not in topic.parts and (part.mentions or part.order_ids)
        return wish.want is not Want.SWAP and not (is_another and not counts_in(part))
    first = next((n for n, each in enumerate(message.parts) if each.act in REQUESTS), None)
    if first is None or message.parts.index(part) < first:
        return False
    if part.act in _SECOND_THOUGHTS or (part.is_a_question and part in topic.parts):
        return True
    is_reserved = part.has(Cue.BUT) and not (part.mentions or counts_in(part))
    wants_another = part.has(Cue.ONE, Cue.MEANT) or (part.options and not has(part.words, Cue.TOO))
    is_about_more = part.act is Act.REMARK and (part.has(Cue.SWAP, *FOR_MONEY) or wants_another)
    return is_reserved or bool(is_about_more and wish.want is Want.REFUND)
