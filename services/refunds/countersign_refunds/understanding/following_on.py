"""The wishes of a message, which may lean on those at hand: "the blue one", "make that three"."""

from collections.abc import Sequence
from dataclasses import dataclass

from countersign_contracts.clauses import Act
from countersign_refunds.understanding.account import LineKey
from countersign_refunds.understanding.agenda import Gap
from countersign_refunds.understanding.commands import Want, Wish
from countersign_refunds.understanding.lexicon import Cue
from countersign_refunds.understanding.quantities import count_of
from countersign_refunds.understanding.slots import filled
from countersign_refunds.understanding.targets import Finder
from countersign_refunds.understanding.topics import Topic
from countersign_refunds.understanding.wishes import sketches_of, unspoken_swaps, wishes_for


@dataclass(frozen=True)
class WishReader:
    finder: Finder
    at_hand: Sequence[Wish]
    """What the agent is asking about, or else the waiting request that it last spoke of."""
    gap: Gap | None

    @property
    def corrects(self) -> bool:
        message = self.finder.message
        return bool(message.acts & {Act.CORRECT, Act.NO}) or message.has(Cue.MEANT)

    def wishes(self, topics: Sequence[Topic], kept: Sequence[Topic]) -> list[Wish]:
        sketches = {topic: sketches_of(topic) for topic in topics if topic not in kept}
        wishes = [
            wish
            for topic, its_own in sketches.items()
            for sketch in its_own
            for wish in self._asked_for(topic, sketch)
        ]
        for topic in (topic for topic, its_own in sketches.items() if not its_own):
            is_listed = topic.part and (
                topic.part.act is Act.DETAIL or any(w.want is Want.SWAP for w in wishes)
            )
            if not wishes or (topic.item and is_listed):
                wishes += self._without_a_verb(topic, follows_on=bool(kept) or self.corrects)
        return wishes

    @property
    def _is_answer(self) -> bool:
        return self.gap not in (None, Gap.GO_AHEAD) and bool(self.at_hand)

    def _asked_for(self, topic: Topic, sketch: Wish) -> list[Wish]:
        same = [wish for wish in self.at_hand if _may_become(wish, sketch, topic)]
        names_nothing = topic.part is None or (topic.is_unrecognised and self._is_answer)
        if same and names_nothing and not topic.has(Cue.EVERYTHING):
            return [self._amended(_merged(wish, sketch), topic) for wish in same]
        if same and self._is_answer:
            sketch = _merged(same[0], sketch)
        return list(wishes_for(topic, sketch, self.finder))

    def _without_a_verb(self, topic: Topic, *, follows_on: bool) -> list[Wish]:
        message = self.finder.message
        follows_on = follows_on or bool(self.gap) or message.has(Cue.MORE, Cue.ONLY)
        if not (self.at_hand and follows_on):
            return unspoken_swaps(topic, self.finder)
        takes_all = topic.has(Cue.EVERYTHING) and self.gap is Gap.WHICH
        if (topic.part is None or topic.is_unrecognised) and not takes_all:
            amended = ((wish, self._amended(wish, topic)) for wish in self.at_hand)
            return [new for old, new in amended if new != old]
        fitting = (wish for wish in self.at_hand if wish.want.takes_items == bool(topic.item))
        sketch = next(fitting, self.at_hand[0])
        if sketch.want is Want.WITHDRAWAL and not self._is_answer:
            return []
        if not self._is_answer:
            is_sure = all(part.is_sure for part in message.parts) and "?" not in message.text
            sketch = sketch.but(plain=sketch.plain and is_sure)
        return list(wishes_for(topic, sketch, self.finder))

    def _amended(self, wish: Wish, topic: Topic) -> Wish:
        """With whatever the words say of which one, how many, or the rest."""
        finder = self.finder
        keys = [
            LineKey(target.order_id, target.line_id) for target in wish.targets if target.line_id
        ]
        if len(keys) > 1 and len(described := finder.described(keys, topic.words)) < len(keys):
            fitting = (t for t in wish.targets if (t.order_id, t.line_id) in described)
            return wish.but(targets=tuple(fitting))
        may_count = wish.want is not Want.SWAP or self.gap is Gap.HOW_MANY
        if len(keys) == len(wish.targets) == len(self.at_hand) == 1 and may_count:
            wish = self._recounted(wish, keys[0], topic)
        changed = filled(wish, topic.words, finder.message, finder.account)
        has_unread_words = any(part.unread for part in topic.parts)
        return changed.but(plain=False) if changed != wish and has_unread_words else changed

    def _recounted(self, wish: Wish, key: LineKey, topic: Topic) -> Wish:
        [target], most = wish.targets, self.finder.account.left(key)
        is_replaced = not self.gap and not topic.has(Cue.MORE)
        most += (target.quantity or 0) if is_replaced else 0
        count = count_of(topic) or (most if topic.has(Cue.EVERYTHING, Cue.BOTH) else 0)
        if not 0 < count <= most:
            return wish
        return wish.but(
            targets=(target.but(quantity=count),), additional=not is_replaced or wish.additional
        )


def _may_become(wish: Wish, sketch: Wish, topic: Topic) -> bool:
    if wish.want is sketch.want or (wish.want.takes_items and sketch.want.takes_items):
        return True
    # "Make it Monday" sounds like a swap.
    return (
        sketch.want is Want.SWAP
        and wish.want in (Want.NEW_TIME, Want.NEW_ADDRESS)
        and topic.part is None
    )


def _merged(earlier: Wish, sketch: Wish) -> Wish:
    """What was known before, with what is wanted now."""
    keeps_its_want = sketch.want is Want.REMEDY or not earlier.want.takes_items
    is_settled = earlier.plain or earlier.only_asking
    return earlier.but(
        want=earlier.want if keeps_its_want else sketch.want,
        reason=sketch.reason if sketch.reason.is_claim else earlier.reason,
        only_asking=sketch.only_asking or (earlier.only_asking and not sketch.plain),
        additional=sketch.additional,
        plain=is_settled
        and (sketch.plain or earlier.want is sketch.want)
        and sketch.want is not Want.REMEDY,
    )
