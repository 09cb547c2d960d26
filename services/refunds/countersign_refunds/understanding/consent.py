"""Whether an answer to a proposal is a yes to all of it."""

from collections.abc import Sequence

from countersign_contracts.clauses import Act
from countersign_refunds.understanding.acts import QUESTIONS, REQUESTS
from countersign_refunds.understanding.commands import Want, Wish
from countersign_refunds.understanding.lexicon import Cue
from countersign_refunds.understanding.message import Message, Part

_RESERVATIONS = (Cue.BUT, Cue.OTHER, Cue.ONLY, Cue.EXCEPT, Cue.LAST, Cue.SOME)


def agrees(message: Message, proposed: Sequence[Wish], wishes: Sequence[Wish]) -> bool:
    """A clear yes, or the very same again, with nothing else beside it but politeness."""
    said = [part for part in message.parts if part.act not in QUESTIONS]
    if Act.NO in message.acts or any(p.is_a_question or p.has(*_RESERVATIONS) for p in said):
        return False
    if all(wish.want is Want.WITHDRAWAL for wish in proposed) and Act.WITHDRAW in message.acts:
        return True
    is_all_repeated = all(any(map(wish.repeats, wishes)) for wish in proposed)
    if is_all_repeated and message.acts & {Act.YES, *REQUESTS} - {Act.QUOTE}:
        return not message.acts & {Act.WITHDRAW, Act.KEEP}
    # After a quote, "ok" and "right" only take note of it.
    says_yes = _says_to_go_ahead if proposed[0].only_asking else _says_yes
    return any(map(says_yes, said)) and all(map(_adds_nothing, said))


def _says_yes(part: Part) -> bool:
    is_content = part.has(Cue.OK) and len(part.words) < 3 and not part.has(Cue.NOT)
    return (part.act is Act.YES and part.is_sure) or is_content


def _says_to_go_ahead(part: Part) -> bool:
    return part.act is Act.YES and part.is_sure and part.has(Cue.YES)


def _adds_nothing(part: Part) -> bool:
    if (
        part.mentions
        or part.order_ids
        or any(w.number or w.ordinal for w in part.words if not w.has(Cue.A))
    ):
        return False
    is_polite = part.act is Act.COURTESY and len(part.unread) < 2
    return (
        _says_yes(part) or is_polite or part.opens_with(Cue.BECAUSE) or part.act is Act.ORDER_STATUS
    )
