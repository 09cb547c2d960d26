"""Works out which units of one order a request is for, or what to ask when it does not say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import Units
from countersign_refunds.dialogue import words
from countersign_refunds.dialogue.memory import Memory, Question
from countersign_refunds.dialogue.mentions import GENERIC, Mention, find_mentions, is_plural
from countersign_refunds.dialogue.which_order import Reading, chosen_places
from countersign_refunds.dialogue.words import Clause, Stance
from countersign_refunds.orders.order import Status

_PART = re.compile(
    r"\b(?:something|some|part|partial|partially|few|several|half|(?:an?|one) (?:item|thing))\b"
)
_NO_ITEM = {*GENERIC, *words.NUMBERS, *words.ORDINALS} | words.vocabulary(
    """monday tuesday wednesday thursday friday saturday sunday weekend morning afternoon evening
    original credit debit bank paypal deposit cash"""
)


@dataclass(frozen=True)
class Unclear:
    question: Question
    options: tuple[str, ...]
    agreed: Units


def which_items(reading: Reading, purchase: Purchase, memory: Memory) -> Units | Unclear:
    """`memory` is what was last said about this order, if anything."""
    lines = purchase.order.lines_by_id
    names = {key: line.name for key, line in lines.items()}
    mentions = find_mentions(reading.clauses, names)
    wanted = _wanted(reading.clauses, mentions)
    count = _bare_quantity(reading.clauses)
    if memory.question in (Question.WHICH_ITEMS, Question.HOW_MANY):
        return _answer(reading, purchase, memory, wanted, count)
    unknown = _unknown_object(reading.clauses, mentions)
    if _points_at_one_of_several(reading.clauses, wanted):
        return Unclear(Question.WHICH_ITEMS, tuple(purchase.remaining or lines), {})
    if wanted and not unknown:
        return _named(purchase, wanted, count, {})

    kept = {key for mention in mentions if mention.stance is Stance.KEEPS for key in mention.keys}
    whole = not wanted and (
        words.EVERYTHING.intersection(reading.said) or any(m.names_the_order for m in mentions)
    )
    if memory.units and not (whole or kept or count or unknown):
        return memory.units
    options = tuple(key for key in purchase.remaining or lines if key not in kept) or tuple(lines)
    one_visit = purchase.order.status is Status.SCHEDULED and len(lines) == 1
    named_by_id = one_visit and bool(reading.references.known)
    if unknown and not (whole or named_by_id):
        return Unclear(Question.WHICH_ITEMS, options, {})
    if count is not None and len(options) == 1:
        return _checked(purchase, {options[0]: count})
    everything = _all_of(purchase, options)
    partly = count not in (None, sum(everything.values())) or (reading.has(_PART) and not whole)
    if (partly and sum(everything.values()) > 1) or (kept and not whole):
        return Unclear(
            Question.WHICH_ITEMS if len(options) > 1 or kept else Question.HOW_MANY, options, {}
        )
    return everything


def _wanted(found: Sequence[Clause], mentions: Sequence[Mention]) -> list[Mention]:
    """A remark counts only if the request names nothing itself, or points back with "it"."""
    items = [mention for mention in mentions if not mention.names_the_order]
    asked = [mention for mention in items if mention.stance is Stance.ASKS]
    asking = {word for clause in found if clause.stance is Stance.ASKS for word in clause.words}
    requests = [clause.words for clause in found if words.REQUESTING.intersection(clause.words)]
    points_back = any(words.PRONOUNS.intersection(request) for request in requests)
    if (asked and not points_back) or (not asked and asking & {"everything", "whole", "entire"}):
        return asked
    named = {mention.keys for mention in items if mention.stance is not Stance.REMARKS}
    remarked = [m for m in items if m.stance is Stance.REMARKS and m.keys not in named]
    # "The lamp is lovely, but I must return it" praises the only thing that it can mean.
    praised = [mention for mention in items if mention.stance is Stance.PRAISES]
    return remarked + asked or praised


def _points_at_one_of_several(found: Sequence[Clause], wanted: Sequence[Mention]) -> bool:
    """As in "I bought a hat and a coat, and want to return it"."""
    asking = {word for clause in found if clause.stance is Stance.ASKS for word in clause.words}
    remarked = {mention.keys for mention in wanted if mention.stance is not Stance.ASKS}
    return len(remarked) > 1 and not asking & {"them", "both", "all", "these", "those"}


def _answer(
    reading: Reading,
    purchase: Purchase,
    memory: Memory,
    wanted: Sequence[Mention],
    count: int | None,
) -> Units | Unclear:
    options = tuple(key for key in memory.options if key in purchase.order.lines_by_id)
    again = Unclear(memory.question or Question.WHICH_ITEMS, options, memory.units)
    if not options:
        return Unclear(Question.WHICH_ITEMS, tuple(purchase.order.lines_by_id), {})
    if wanted:
        return _named(purchase, wanted, count, memory.units, options)
    agrees = len(options) == 1 and words.says_yes(reading.text)
    if memory.question is Question.HOW_MANY:
        numbers = [value for word in reading.said if (value := words.number(word)) is not None]
        if numbers:
            return _checked(purchase, memory.units | {options[0]: numbers[0]})
        agrees = agrees and purchase.remaining.get(options[0]) == 1
    elif places := chosen_places(reading, len(options)):
        return _picked(purchase, [options[place] for place in places], memory.units)
    if words.EVERYTHING.intersection(reading.said):
        kept = {
            key
            for mention in find_mentions(
                reading.clauses, {key: purchase.order.lines_by_id[key].name for key in options}
            )
            for key in mention.keys
        }
        return (
            memory.units | _all_of(purchase, [key for key in options if key not in kept]) or again
        )
    return _picked(purchase, options, memory.units) if agrees else again


def _named(
    purchase: Purchase,
    mentions: Sequence[Mention],
    count: int | None,
    agreed: Units,
    offered: Sequence[str] = (),
) -> Units | Unclear:
    units, doubts = dict(agreed), []
    distinct = len({mention.keys for mention in mentions})
    for mention in mentions:
        keys = [key for key in mention.keys if key in offered] or list(mention.keys)
        keys = [key for key in keys if key in purchase.remaining] or keys
        available = _all_of(purchase, keys)
        quantity = count if count is not None and distinct == 1 else mention.quantity
        lines = [purchase.order.lines_by_id[key] for key in keys]
        alike = len({line.model_dump_json(exclude={"id", "quantity"}) for line in lines}) == 1
        # "The mugs" is every mug, but "the socks" could be either of two kinds.
        every_one = mention.plural and (alike or not any(is_plural(line.name) for line in lines))
        if quantity is None and units.keys() & set(keys):
            continue
        if quantity == sum(available.values()) or (
            quantity is None and (sum(available.values()) == 1 or every_one)
        ):
            units |= available
        elif not alike:
            doubts.append((Question.WHICH_ITEMS, tuple(keys)))
        elif quantity is None and keys[0] not in purchase.remaining:
            units |= available
        elif quantity is None:
            doubts.append((Question.HOW_MANY, (keys[0],)))
        else:
            units |= _first_units(available, quantity)
    if doubts := [doubt for doubt in doubts if not units.keys() & set(doubt[1])]:
        # With two doubts, answering one would drop the other in silence, so ask about both at once.
        options = tuple(dict.fromkeys(key for _, keys in doubts for key in keys))
        return Unclear(doubts[0][0] if len(doubts) == 1 else Question.WHICH_ITEMS, options, units)
    return _checked(purchase, units)


def _picked(purchase: Purchase, keys: Sequence[str], agreed: Units) -> Units | Unclear:
    """Lines chosen from a list. One line of several units leaves open how many."""
    if len(keys) == 1 and purchase.remaining.get(keys[0], 1) > 1:
        return Unclear(Question.HOW_MANY, (keys[0],), agreed)
    return agreed | _all_of(purchase, keys)


def _checked(purchase: Purchase, units: Units) -> Units | Unclear:
    """Asks again if a line that still has units is asked for none, or for more than remain."""
    for key, count in units.items():
        if not 0 < count <= purchase.remaining.get(key, count) and not _repeats(purchase, units):
            others = {other: units[other] for other in units if other != key}
            return Unclear(Question.HOW_MANY, (key,), others)
    return units


def _repeats(purchase: Purchase, units: Units) -> bool:
    return any(request.grant.units == units for request in purchase.undecided)


def _all_of(purchase: Purchase, keys: Sequence[str]) -> Units:
    lines = purchase.order.lines_by_id
    return {key: purchase.remaining.get(key, lines[key].quantity) for key in keys}


def _first_units(available: Units, count: int) -> Units:
    """Takes from identical lines in turn. Any excess lands on the last, to be asked about."""
    taken = {}
    *first, last = available
    for key in first:
        if count > 0:
            taken[key] = min(count, available[key])
            count -= taken[key]
    return taken | {last: count} if count > 0 or not taken else taken


def _bare_quantity(found: Sequence[Clause]) -> int | None:
    """The 2 in "return 2" or "two of them", where no item's name follows."""
    for clause in found:
        said = [
            word for word in clause.words if word not in ("just", "only", "the", "other", "for")
        ]
        for place, word in enumerate(said):
            count, after = words.number(word), said[place + 1 : place + 3]
            if count is None or clause.stance is not Stance.ASKS:
                continue
            of_them = after in (["of", "them"], ["of", "those"], ["of", "these"], ["of", "items"])
            counted = (
                after[:1] in (["unit"], ["units"], ["item"], ["items"], ["more"]) and len(after) < 2
            )
            verb_before = place > 0 and said[place - 1] in words.REQUESTING | {"send"}
            ends = after[:1] in ([], ["from"], ["back"], ["please"], ["more"], ["units"], ["items"])
            alone = said == [word] and {"just", "only"}.intersection(clause.words)
            if of_them or counted or alone or (verb_before and ends):
                return count
    return None


def _unknown_object(found: Sequence[Clause], mentions: Sequence[Mention]) -> bool:
    """Whether it asks to return "the toaster" when nothing on the order is called that."""
    recognised = "".join(word for mention in mentions for word in mention.said)
    for clause in (clause for clause in found if clause.stance is Stance.ASKS):
        said = [word for word in clause.words if word not in ("for", "on", "me", "just", "only")]
        leads = words.REQUESTING | {"send"} | ({"and"} if mentions else set())
        for place, (lead, determiner) in enumerate(pairwise(said)):
            if lead in leads and (determiner in words.DETERMINERS or words.number(determiner)):
                phrase = list(takewhile(lambda word: word not in _NO_ITEM, said[place + 2 :]))[:4]
                named = any(word in recognised for word in phrase) or any(
                    set(mention.said) <= set(said[place + 2 : place + 6]) for mention in mentions
                )
                if phrase and phrase[0].isalpha() and not named:
                    return True
    return False
