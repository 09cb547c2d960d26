"""Settles what each clause wants. The classifier saw it alone; here it stands beside the others."""

from collections.abc import Sequence
from dataclasses import replace

from countersign_contracts.clauses import Act
from countersign_refunds.understanding.lexicon import Cue, has
from countersign_refunds.understanding.message import Part

SURE = 0.65
STANDS_WITHOUT_A_SIGN = 0.75
WEIGHT_OF_A_SIGN = 3
CHANCE_OF_A_VERB = 0.18
"""The least chance that a clause with "cancel" or "return" in it asks for that."""

CLAIMS = {Act.DAMAGED, Act.WRONG_ITEM, Act.NOT_RECEIVED}
OF_ITEMS = {Act.REFUND, Act.QUOTE, Act.SWAP, *CLAIMS}
REQUESTS = {*OF_ITEMS, Act.CHANGE_ADDRESS, Act.RESCHEDULE, Act.END_SUBSCRIPTION, Act.GOODWILL}
STATUSES = {Act.ORDER_STATUS, Act.REFUND_STATUS}
QUESTIONS = {Act.QUESTION, Act.STOCK}
ACTIONS = {*REQUESTS, *STATUSES, Act.WITHDRAW, Act.CORRECT, Act.KEEP}
"""The acts that are done to something, which the clause or its neighbours name."""

FOR_MONEY = (Cue.CANCEL, Cue.RETURN, Cue.REFUND, Cue.STORE_CREDIT)
SIGNS = {
    Act.REFUND: FOR_MONEY,
    Act.QUOTE: (Cue.WHAT_IF,),
    Act.SWAP: (Cue.SWAP, Cue.MEANT, Cue.SAME, Cue.BIGGER, Cue.SMALLER),
    Act.CHANGE_ADDRESS: (Cue.ADDRESS,),
    Act.RESCHEDULE: (Cue.MOVE,),
    Act.END_SUBSCRIPTION: (Cue.SUBSCRIPTION, Cue.CANCEL),
    Act.GOODWILL: (Cue.REFUND, Cue.AMENDS, Cue.PERCENT, Cue.SHIPPING, Cue.AMOUNT),
    Act.ORDER_STATUS: (Cue.WHERE,),
    Act.REFUND_STATUS: (Cue.REFUND, Cue.REQUEST, Cue.RETURN),
    Act.KEEP: (Cue.KEEP, Cue.NOT, Cue.EXCEPT, Cue.UNWANTED),
    Act.CORRECT: (Cue.MEANT,),
    Act.DAMAGED: (Cue.BROKEN,),
    Act.WRONG_ITEM: (Cue.WRONG,),
    Act.NOT_RECEIVED: (Cue.MISSING,),
}


def weighed(parts: Sequence[Part]) -> list[Part]:
    """A doubtful act yields to a clear one, so that a story around a request asks for nothing."""
    with_address = {part.sentence for part in parts if part.has_address}
    alone = [_alone(part, beside_address=part.sentence in with_address) for part in parts]
    alone = [_as_joined(part, before) for before, part in zip([None, *alone], alone, strict=False)]
    requests = [part for part in alone if part.act in REQUESTS | STATUSES]
    clear = list(filter(_stands, requests))
    clear = clear or sorted(requests, key=lambda part: part.chances.get(part.act, 1))[-1:]
    if any(part.act in REQUESTS for part in clear):
        sentences = {part.sentence for part in clear}
        alone = [_beside_a_request(p, sentences) if p not in clear else p for p in alone]
    return alone


def has_sign(part: Part, act: Act) -> bool:
    """Whether any word bears the act out."""
    if act is Act.CHANGE_ADDRESS and part.has_address:
        return True
    return part.has(*SIGNS.get(act, ())) or (act is Act.SWAP and bool(part.options))


def _alone(part: Part, *, beside_address: bool) -> Part:
    if not part.words:
        return replace(part, act=Act.DETAIL, is_sure=True)
    chances = {Act.REMARK: 0.0, Act.REFUND: 0.0} | part.chances
    if part.has(Cue.CANCEL):  # what is cancelled decides between the two
        chances[Act.REFUND] += chances.pop(Act.END_SUBSCRIPTION, 0)
    if part.has(Cue.CANCEL, Cue.RETURN):
        chances[Act.REFUND] = max(chances[Act.REFUND], CHANCE_OF_A_VERB)
    if _starts_with(part, Cue.CANCEL, Cue.RETURN):
        chances[Act.REFUND] += chances.pop(Act.DETAIL, 0) / 2
    weights = {
        act: chance
        * (WEIGHT_OF_A_SIGN if act in REQUESTS | STATUSES and has_sign(part, act) else 1)
        for act, chance in chances.items()
    }
    act = max(weights, key=weights.__getitem__)
    if beside_address and act in REQUESTS and not has_sign(part, act):
        return replace(part, act=Act.CHANGE_ADDRESS, has_address=True)
    return replace(part, act=act, is_sure=weights[act] >= SURE * sum(weights.values()) > 0)


def _starts_with(part: Part, *cues: Cue) -> bool:
    return has(
        [word for word in part.words if not word.cues or word.cues - {Cue.FILLER, Cue.AND}][:1],
        *cues,
    )


def _as_joined(part: Part, before: Part | None) -> Part:
    """Some words settle it, whatever the classifier thought."""
    first, after_everything = part.words[:1], before and before.has(Cue.EVERYTHING)
    if has(first, Cue.EXCEPT) or (
        has(first, Cue.BUT) and after_everything and part.act not in REQUESTS
    ):
        return replace(part, act=Act.KEEP, is_sure=True)
    is_the_alternative = before and before.act is Act.KEEP and before.has(*FOR_MONEY)
    if part.act is Act.DETAIL and has(first, Cue.ONLY) and is_the_alternative:
        return part.taken_for(Act.REFUND)  # "I don't want to return the jacket, only the belt"
    if has(first, Cue.BECAUSE) and part.act not in {*CLAIMS, Act.GOODWILL}:
        return part.taken_for(Act.REMARK)
    if part.act in (Act.REFUND, Act.END_SUBSCRIPTION) and _negates(
        part, Cue.CANCEL, Cue.RETURN, Cue.REFUND
    ):
        return part.taken_for(Act.KEEP)
    if part.act in (Act.KEEP, Act.WITHDRAW) and _negates(part, Cue.KEEP):
        return part.taken_for(Act.REFUND)
    is_denied = part.act in CLAIMS and _negates(part, *SIGNS[part.act])
    if is_denied or (part.act is Act.DETAIL and part.mentions and part.has(Cue.IS)):
        return part.taken_for(Act.REMARK)
    names_something = part.mentions or part.order_ids or part.has(Cue.ORDER)
    if part.has(Cue.UNWANTED) and names_something and not part.has(*FOR_MONEY, Cue.SWAP):
        return part.taken_for(Act.REFUND) if part.act in (Act.KEEP, Act.REMARK) else part
    if part.act in (Act.KEEP, Act.GOODWILL) and not (part.is_sure or has_sign(part, part.act)):
        return part.taken_for(Act.REMARK if part.act is Act.KEEP else Act.REFUND)
    if part.act in (Act.NO, Act.DETAIL) and has(first, Cue.NOT) and part.mentions:
        return part.taken_for(Act.KEEP)
    return part


def _negates(part: Part, *verb: Cue) -> bool:
    """With nothing between the two but words such as "want to"."""
    place = next((n for n, word in enumerate(part.words) if word.has(*verb)), 0)
    before = [w for w in part.words[:place] if not w.has(Cue.FILLER, Cue.A) or w.has(Cue.NOT)]
    return has(before[-1:], Cue.NOT, Cue.UNWANTED) and not part.text.endswith("?")


def _stands(part: Part) -> bool:
    if has_sign(part, part.act):
        return True
    chance = part.chances.get(part.act, 0)
    if part.act in CLAIMS:  # "they came in different boxes" reads much like a wrong item
        least = SURE if part.mentions and part.has(Cue.ARRIVED) else 0.9
        return part.act is not Act.WRONG_ITEM and chance >= least
    names_something = part.mentions or part.order_ids or part.has(Cue.IT, Cue.THEM)
    return chance >= STANDS_WITHOUT_A_SIGN and bool(names_something)


def _beside_a_request(part: Part, sentences: set[int]) -> Part:
    is_within = part.sentence in sentences
    is_a_question = (
        part.act in QUESTIONS and part.text.endswith("?") and (part.is_sure or not is_within)
    )
    is_misheard = part.act in QUESTIONS or (
        part.act in (Act.NO, Act.COURTESY, Act.YES) and part.options
    )
    if part.act in REQUESTS | STATUSES or (
        is_misheard and not is_a_question and (is_within or not part.is_sure)
    ):
        is_bare = part.chances.get(Act.DETAIL, 0) >= part.chances.get(Act.REMARK, 0)
        return part.taken_for(Act.DETAIL if is_bare and is_within else Act.REMARK)
    return part
