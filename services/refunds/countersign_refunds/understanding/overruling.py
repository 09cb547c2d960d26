"""Small words that settle a clause's act, whatever the classifier thought."""

from collections.abc import Callable

from countersign_contracts.clauses import Act
from countersign_refunds.understanding.acts import CLAIMS, FOR_MONEY, REQUESTS, SIGNS, has_sign
from countersign_refunds.understanding.lexicon import Cue, has
from countersign_refunds.understanding.message import Part

Rule = Callable[[Part, Part], object]
"""It is given a clause, and the one before it."""


def overruled(part: Part, before: Part) -> Part:
    if _makes_an_exception(part, before):
        return part.surely(Act.KEEP)
    return next((part.taken_for(act) for applies, act in _RULES if applies(part, before)), part)


def _makes_an_exception(part: Part, before: Part) -> bool:
    """Except the rug. Everything | but the rug."""
    follows_everything = before.has(Cue.EVERYTHING) and part.act not in REQUESTS
    return part.opens_with(Cue.EXCEPT) or (part.opens_with(Cue.BUT) and follows_everything)


def _names_the_alternative(part: Part, before: Part) -> bool:
    """I don't want to return the jacket, | only the belt."""
    was_refused = before.act is Act.KEEP and before.has(*FOR_MONEY)
    return was_refused and part.act is Act.DETAIL and part.opens_with(Cue.ONLY)


def _gives_a_reason(part: Part, _before: Part) -> bool:
    """Since I won't need the charger."""
    return part.opens_with(Cue.BECAUSE) and part.act not in {*CLAIMS, Act.GOODWILL}


def _refuses_a_refund(part: Part, _before: Part) -> bool:
    """Please don't cancel it. Stornieren Sie sie nicht."""
    if part.act not in (Act.REFUND, Act.END_SUBSCRIPTION) or not part.has(*FOR_MONEY):
        return False
    return _negates(part, *FOR_MONEY) or has(part.words[-1:], Cue.NOT)


def _refuses_to_keep(part: Part, _before: Part) -> bool:
    """I'm not keeping the camera."""
    return part.act in (Act.KEEP, Act.WITHDRAW) and _negates(part, Cue.KEEP)


def _still_wants(part: Part, _before: Part) -> bool:
    """I still want the cleaning."""
    is_unfounded = part.act in {*REQUESTS, Act.DETAIL} and not has_sign(part, part.act)
    return is_unfounded and part.has(Cue.KEEP) and bool(part.mentions) and not part.options


def _denies_a_problem(part: Part, _before: Part) -> bool:
    """The kettle isn't damaged."""
    return part.act in CLAIMS and _negates(part, *SIGNS[part.act])


def _is_a_sentence(part: Part, _before: Part) -> bool:
    """The belt is great. It is no item of a list."""
    return part.act is Act.DETAIL and bool(part.mentions) and part.has(Cue.IS)


def _no_longer_wants(part: Part, _before: Part) -> bool:
    """I don't need the lamp any more."""
    is_of_a_thing = (part.mentions or part.order_ids) and not part.has(*FOR_MONEY, Cue.SWAP)
    is_unspoken = part.act in (Act.KEEP, Act.REMARK, Act.WITHDRAW)
    return bool(is_of_a_thing) and is_unspoken and part.has(Cue.UNWANTED)


def _barely(act: Act) -> Rule:
    return lambda part, _before: part.act is act and not (part.is_sure or has_sign(part, act))


def _rules_an_item_out(part: Part, _before: Part) -> bool:
    """Not the mug."""
    return part.act in (Act.NO, Act.DETAIL) and part.opens_with(Cue.NOT) and bool(part.mentions)


def _negates(part: Part, *verb: Cue) -> bool:
    """With nothing between the two but words such as "want to"."""
    before = [w for w in part.up_to(*verb) if not w.has(Cue.FILLER, Cue.A) or w.has(Cue.NOT)]
    return has(before[-1:], Cue.NOT, Cue.UNWANTED) and not part.is_a_question


# The first that applies decides.
_RULES: tuple[tuple[Rule, Act], ...] = (
    (_names_the_alternative, Act.REFUND),
    (_gives_a_reason, Act.REMARK),
    (_refuses_a_refund, Act.KEEP),
    (_refuses_to_keep, Act.REFUND),
    (_still_wants, Act.KEEP),
    (_denies_a_problem, Act.REMARK),
    (_is_a_sentence, Act.REMARK),
    (_no_longer_wants, Act.REFUND),
    (_barely(Act.KEEP), Act.REMARK),
    (_barely(Act.GOODWILL), Act.REFUND),
    (_rules_an_item_out, Act.KEEP),
)
