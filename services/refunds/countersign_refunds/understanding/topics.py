"""What a message talks about, and which of its clauses say what to do with each thing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from countersign_contracts.clauses import Act
from countersign_refunds.understanding.account import LineKey
from countersign_refunds.understanding.acts import ACTIONS, OF_ITEMS, QUESTIONS
from countersign_refunds.understanding.lexicon import Cue, Word, has
from countersign_refunds.understanding.mentions import Mention
from countersign_refunds.understanding.message import Part

AN_ORDER = (Cue.ORDER, Cue.ORDERS, Cue.ONE_WITH, Cue.BOOKING, Cue.SUBSCRIPTION, Cue.PARCEL)
_WHICH_ORDER = (Cue.UNSHIPPED, Cue.ARRIVED, Cue.LATEST, Cue.WITH, Cue.BOOKING, Cue.SUBSCRIPTION)
_ASIDES = {*QUESTIONS, Act.COURTESY, Act.YES, Act.NO}


@dataclass(eq=False)
class Topic:
    """An item, an order, or with neither a thing that was not recognised."""

    part: Part | None = None
    """None if the message names nothing at all."""
    item: Mention[LineKey] | None = None
    is_order: bool = False
    order_ids: tuple[str, ...] = ()
    beside: list[Mention[LineKey]] = field(default_factory=list)
    """Items that are named only in passing, or to say which order is meant."""
    rivals: list[Mention[LineKey]] = field(default_factory=list)
    """Other items that a single "it" could stand for."""
    parts: list[Part] = field(default_factory=list)
    """All that speak of it."""
    actions: list[Part] = field(default_factory=list)

    @property
    def is_unrecognised(self) -> bool:
        return self.part is not None and not (self.item or self.is_order)

    @property
    def keys(self) -> tuple[LineKey, ...]:
        return self.item.keys if self.item else ()

    @property
    def acts(self) -> set[Act]:
        return {part.act for part in self.actions}

    @property
    def words(self) -> list[Word]:
        return [word for part in self.parts for word in part.words]

    @property
    def asking(self) -> list[Word]:
        """The words that say what to do with it."""
        return [word for part in self.actions if part.act is not Act.KEEP for word in part.words]

    def has(self, *cues: Cue) -> bool:
        return has(self.words, *cues)

    def is_in(self, order_ids: Sequence[str]) -> bool:
        return any(key.order_id in order_ids for key in self.keys)


def topics_in(parts: Sequence[Part]) -> list[Topic]:
    return _Linker([p for p in parts if _has_a_bearing(p)]).topics()


def _has_a_bearing(part: Part) -> bool:
    is_an_option = bool(part.options) and not (part.act in QUESTIONS and part.is_sure)
    return part.act not in _ASIDES or bool(part.order_ids) or is_an_option


class _Linker:
    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self._owners: dict[Part, Topic] = {}
        """The topic of each clause that names one. Several clauses may name the same."""
        named = {part: topic for part in parts if (topic := _topic_of(part))}
        self._items = [t for part, t in named.items() if t.item and part.act is not Act.KEEP]
        for part, topic in named.items():
            self._place(part, topic)
        self._heads = {part: self._head(part) for part in parts}

    def topics(self) -> list[Topic]:
        blank = Topic()
        for part in self._parts:
            owner, head = self._owners.get(part), self._heads[part]
            action = head if owner else part
            for topic in [owner] if owner else self._referents(part) or [blank]:
                topic.parts.append(part)
                topic.order_ids = topic.order_ids or part.order_ids
                if action and action.act in ACTIONS and action not in topic.actions:
                    topic.actions.append(action)
        topics = list(dict.fromkeys(self._owners.values()))
        for slip, topic in pairwise(topics):  # "return the lamp, sorry, I mean the rug"
            if topic.part and topic.part.act is Act.DETAIL and topic.part.has(Cue.MEANT):
                slip.actions = [each for each in slip.actions if each not in topic.actions]
        return [*topics, blank] if blank.parts or not topics else topics

    def _place(self, part: Part, topic: Topic) -> None:
        last = next(reversed(self._owners.values()), None)
        if same := next((t for t in self._owners.values() if _is_the_same(t, topic)), None):
            self._owners[part] = same
        elif last and _goes_on_describing(last, topic):
            last.beside += part.mentions
            self._owners[part] = last
        elif topic.item or not self._only_points_back(part, topic, last):
            self._owners[part] = topic

    def _only_points_back(self, part: Part, topic: Topic, last: Topic | None) -> bool:
        """It adds nothing to a topic that another clause names."""
        if topic.is_unrecognised:
            if part.act is Act.DETAIL:  # in a list of returns it is one more; in a swap, an option
                return not any(
                    p.act is Act.REFUND and p.sentence == part.sentence for p in self._parts
                )
            return part.act not in OF_ITEMS or bool(
                last and last.item and self._is_unspent(last, part)
            )
        if topic.beside:
            return False
        if topic.order_ids and part.act in ACTIONS:
            takes_it_all = part.act not in OF_ITEMS or part.has(Cue.EVERYTHING, Cue.CANCEL)
            return bool(last and last.is_in(topic.order_ids)) and not takes_it_all
        if topic.order_ids:
            holds_an_item = any(item.is_in(topic.order_ids) for item in self._items)
            return holds_an_item or bool(last and last.is_unrecognised)
        if last and part.has(Cue.OTHER) and part.has(Cue.ONE, Cue.ADDRESS):
            return True  # "the one on my other order" is an address
        if part.has(Cue.ORDERS, Cue.OTHER, Cue.BOTH) and part.act in {*ACTIONS, Act.DETAIL}:
            return part.act is Act.DETAIL and bool(last and last.item)
        if part.act in ACTIONS:
            is_described = part.has(*_WHICH_ORDER) or any(
                word in part.unread and following.has(Cue.ORDER)
                for word, following in pairwise(part.words)
            )
            return bool(last) and not is_described
        return bool(last or self._items)

    def _is_unspent(self, topic: Topic, part: Part) -> bool:
        """Nothing has been asked for since it was named."""
        assert topic.part
        since = self._parts[self._parts.index(topic.part) : self._parts.index(part)]
        return not any(each.act in (Act.REFUND, Act.SWAP, Act.KEEP) for each in since)

    def _head(self, part: Part) -> Part | None:
        """The clause whose verb it shares."""
        if part.act is not Act.DETAIL:
            return part
        before, after = (
            [p for p in side if p.act is not Act.DETAIL and (p.act in ACTIONS or p in self._owners)]
            for side in self._around(part)
        )
        rest = [each for each in (part, *self._around(part)[1]) if each.sentence == part.sentence]
        if not any(each.has(Cue.AND) for each in rest):  # "not the jacket, the belt"
            before = [each for each in before if each.act is not Act.KEEP]
        if after and has(after[0].words[:1], Cue.BUT):
            after = []
        near = [each for each in (*before[:1], *after[:1]) if each.sentence == part.sentence]
        taken = {each.sentence for each in self._owners}
        after = [each for each in after if each.sentence not in taken]
        acting = [each for each in (*before, *after) if each.act in ACTIONS - {Act.KEEP}]
        return next(iter(near or acting), None)

    def _referents(self, part: Part) -> list[Topic]:
        """What a clause that names nothing is about."""
        listed = self._sharing(part)
        if not listed:
            return self._antecedents(part)
        is_its_own = part.has(Cue.IT) and not any(t.part in self._around(part)[0] for t in listed)
        return [*self._antecedents(part), *listed] if is_its_own else listed  # "it and the belt"

    def _antecedents(self, part: Part) -> list[Topic]:
        """What "it" or "them" stands for: the last thing or list before it, or else the next."""
        before, after = ([p for p in side if p in self._owners] for side in self._around(part))
        may_be_kept = part.act not in ACTIONS and not part.has(Cue.EVERYTHING)
        named = [each for each in (*before, *after) if may_be_kept or not self._is_kept(each)]
        if not named and not part.has(Cue.EVERYTHING):
            named = before  # "the teapot is lovely, but I have to return it"
        if not named:
            return []
        nearest = self._owners[named[0]]
        if part.act not in ACTIONS:
            return [nearest]
        listed = self._sharing(self._heads[named[0]])
        others = [topic.item for topic in listed if topic.item and topic is not nearest]
        if nearest.item and part.act is Act.REFUND and _cancels_an_order(part):
            nearest.beside += [nearest.item, *others]  # "cancel that order"
            nearest.item, nearest.is_order = None, True
        elif nearest.item and part.has(Cue.IT) and not part.has(Cue.EVERYTHING):
            nearest.rivals = others
        else:
            return listed
        return [nearest]

    def _sharing(self, head: Part | None) -> list[Topic]:
        return list(dict.fromkeys(t for p, t in self._owners.items() if self._heads[p] is head))

    def _is_kept(self, part: Part) -> bool:
        return (self._heads[part] or part).act is Act.KEEP

    def _around(self, part: Part) -> tuple[list[Part], list[Part]]:
        """The clauses before it and after it, each the nearest first."""
        place = self._parts.index(part)
        return list(reversed(self._parts[:place])), list(self._parts[place + 1 :])


def _cancels_an_order(part: Part) -> bool:
    """And not "drop it from the order"."""
    return part.has(Cue.ORDER) and part.has(Cue.CANCEL) and not part.has(Cue.WITHIN)


def _topic_of(part: Part) -> Topic | None:
    """A clause has one object. Any other item in it is named in passing."""
    mentions = list(part.mentions)
    free = [word for word in part.words if not any(word in each.words for each in mentions)]
    of_an_order = has(free, *AN_ORDER, Cue.REFERENCE)
    objects = [m for m in mentions if not has(part.before(m)[-3:], Cue.WITH, Cue.ONE_WITH)]
    item = next(iter(objects if of_an_order else objects or mentions), None)
    if item and not has(part.after(item)[:1], Cue.ORDER, Cue.BOOKING):  # unlike "the lamp order"
        mentions.remove(item)
        return Topic(part, item, order_ids=part.order_ids, beside=mentions)
    if not mentions and names_something_else(part):
        return Topic(part, order_ids=part.order_ids)
    if of_an_order:
        return Topic(part, is_order=True, order_ids=part.order_ids, beside=mentions)
    return None


def names_something_else(part: Part) -> bool:
    """Whether its object is a "the" and an unknown word, or "the blue one"."""
    words = part.words
    for place, word in enumerate(words):
        is_a_place = has(words[max(0, place - 3) : place], Cue.WITHIN)
        if word.has(Cue.DETERMINER, Cue.A):
            ahead = words[place + 1 : place + 5]
            end = next((n for n, each in enumerate(ahead) if each.cues), len(ahead))
            if any(each.is_content for each in ahead[:end]) and not has(
                ahead[end : end + 1], *AN_ORDER
            ):
                return part.act is not Act.SWAP or not set(ahead[:end]) <= set(part.options)
            if has(ahead[:2], Cue.CHEAPER, Cue.DEARER) and part.act is not Act.SWAP:
                return True
        elif word.has(Cue.IT, Cue.THEM, Cue.WITH) or (
            word.has(*AN_ORDER, Cue.REFERENCE) and not is_a_place
        ):
            return False
    return False


def _is_the_same(earlier: Topic, topic: Topic) -> bool:
    is_kept = any(each.part and each.part.act is Act.KEEP for each in (earlier, topic))
    return len(topic.keys) == 1 and earlier.keys == topic.keys and not is_kept


def _goes_on_describing(order: Topic, topic: Topic) -> bool:
    """As the kettle does in "the order with the boots and the kettle"."""
    if not (order.is_order and order.beside and order.part and topic.part) or topic.is_order:
        return False
    fits = topic.is_in([key.order_id for key in order.beside[0].keys]) or not topic.item
    return fits and topic.part.act is Act.DETAIL and order.part.sentence == topic.part.sentence
