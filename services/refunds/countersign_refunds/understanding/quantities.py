"""How many of a thing are meant."""

from collections.abc import Sequence

from countersign_contracts.clauses import Act
from countersign_refunds.understanding.lexicon import Cue, Word, has
from countersign_refunds.understanding.message import Part
from countersign_refunds.understanding.topics import Topic

_MEASURES = (Cue.HOURS, Cue.DAYS, Cue.WEEKS, Cue.PERCENT, Cue.CURRENCY, Cue.NTH, Cue.OCLOCK)
NEAR = 6
"""Words between a number and what it counts."""


def counts_in(part: Part) -> list[Word]:
    """The numbers that are no measure, no total, and no part of an item's name or options."""
    taken = {*part.options, *(word for mention in part.mentions for word in mention.words)}
    return [
        word
        for place, word in enumerate(part.words)
        if word.number is not None and word not in taken and not word.has(Cue.A)
        if _counts(word, part.words[max(0, place - 2) : place], part.words[place + 1 : place + 2])
    ]


def count_of(topic: Topic) -> int | None:
    """The clause that asks overrules, as in "I ordered four mugs, and want to return one"."""
    asking = [p for p in topic.actions if p is not topic.part and p.act in (Act.REFUND, Act.QUOTE)]
    limiting = [p for p in topic.parts if p.has(Cue.ONLY) and p.act is not Act.KEEP]
    # "Four things to return:" counts the list that follows.
    counts = [w for part in (*asking, *limiting) if part in topic.parts for w in counts_in(part)]
    if topic.part and topic.item:
        before, after = topic.part.before(topic.item)[-NEAR:], topic.part.after(topic.item)[:2]
        near = [*before, *(after if any(word.text == "x" for word in after) else ())]
        is_a_list = topic.part.act is Act.DETAIL and topic.part not in limiting
        own = [w for w in counts_in(topic.part) if w in near and not topic.part.has(Cue.KEEP)]
        counts = own if is_a_list and not _precedes(topic.part, asking, topic) else counts + own
    else:
        counts += [
            word for part in topic.parts if part.act is not Act.KEEP for word in counts_in(part)
        ]
    return counts[0].number if counts else None


def kept_count(topic: Topic) -> int | None:
    """As in "except one" and "I'll keep two". "The other three" are simply the rest."""
    keeping = (part for part in topic.parts if part.act in (Act.KEEP, Act.WITHDRAW))
    return next((w.number for p in keeping if not p.has(Cue.OTHER) for w in counts_in(p)), None)


def means_all(topic: Topic) -> bool:
    """As "the mugs" and "both mugs" do, and "some of the mugs" does not."""
    if not (topic.part and topic.item):
        return False
    before = topic.part.before(topic.item)[-4:]
    is_a_share = has(before, Cue.SOME) or has(before[-3:-1], Cue.WITHIN)
    return has(before, Cue.BOTH, Cue.EVERYTHING) or (topic.item.is_plural and not is_a_share)


def _precedes(part: Part, others: Sequence[Part], topic: Topic) -> bool:
    return any(topic.parts.index(part) < topic.parts.index(p) for p in others if p in topic.parts)


def _counts(word: Word, before: Sequence[Word], after: Sequence[Word]) -> bool:
    is_the_total = has(before[:1], Cue.WITHIN) and has(before[1:], Cue.DETERMINER)
    described = any(
        w.is_content or w.has(Cue.DETERMINER, Cue.OTHER) or w.ordinal for w in before[-1:]
    )
    is_a_pronoun = word.has(Cue.ONE) and described
    is_a_size = any(each.stem == "size" for each in before[-1:])
    return not (is_the_total or is_a_pronoun or is_a_size or has(after, *_MEASURES))
