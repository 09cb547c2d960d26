"""Settles what each clause wants. The classifier saw it alone; here it stands beside the others."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from countersign_contracts.clauses import Act
from countersign_refunds.understanding.acts import CLAIMS, QUESTIONS, REQUESTS, STATUSES, has_sign
from countersign_refunds.understanding.lexicon import Cue
from countersign_refunds.understanding.message import Part
from countersign_refunds.understanding.overruling import overruled

SURE = 0.65
STANDS_WITHOUT_A_SIGN = 0.75
WEIGHT_OF_A_SIGN = 3
CHANCE_OF_A_VERB = 0.18
"""The least chance that a clause with "cancel" or "return" in it asks for that."""


def weighed(parts: Sequence[Part]) -> list[Part]:
    """A doubtful act yields to a clear one, so that a story around a request asks for nothing."""
    with_address = {part.sentence for part in parts if part.has_address}
    alone = [_alone(part, beside_address=part.sentence in with_address) for part in parts]
    alone = [overruled(part, before) for before, part in pairwise([*alone[:1], *alone])]
    requests = [part for part in alone if part.act in REQUESTS | STATUSES]
    clear = list(filter(_stands, requests))
    clear = clear or sorted(requests, key=lambda part: part.chances.get(part.act, 1))[-1:]
    if any(part.act in REQUESTS for part in clear):
        sentences = {part.sentence for part in clear}
        alone = [_beside_a_request(p, sentences) if p not in clear else p for p in alone]
    return alone


def _alone(part: Part, *, beside_address: bool) -> Part:
    if not part.words:
        return part.surely(Act.DETAIL)
    chances = dict.fromkeys([Act.REMARK, Act.REFUND, Act.NOT_RECEIVED], 0.0) | part.chances
    if part.has(Cue.CANCEL):  # what is cancelled decides between the two
        chances[Act.REFUND] += chances.pop(Act.END_SUBSCRIPTION, 0)
    if part.has(Cue.CANCEL, Cue.RETURN):
        chances[Act.REFUND] = max(chances[Act.REFUND], CHANCE_OF_A_VERB)
    if part.has(Cue.CANCEL, Cue.RETURN) and all(
        w.has(Cue.FILLER) for w in part.up_to(Cue.CANCEL, Cue.RETURN)
    ):
        chances[Act.REFUND] += chances.pop(Act.DETAIL, 0) / 2
    if part.has(Cue.MISSING):  # it is more than late
        chances[Act.NOT_RECEIVED] += chances.get(Act.ORDER_STATUS, 0) / 2
    borne_out = {act for act in {*REQUESTS, *STATUSES, Act.WITHDRAW} if has_sign(part, act)}
    weights = {a: c * (WEIGHT_OF_A_SIGN if a in borne_out else 1) for a, c in chances.items()}
    act = max(weights, key=weights.__getitem__)
    if beside_address and act in REQUESTS and not has_sign(part, act):
        return replace(part, act=Act.CHANGE_ADDRESS, has_address=True)
    return replace(part, act=act, is_sure=weights[act] >= SURE * sum(weights.values()) > 0)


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
    if part.act in QUESTIONS:
        holds = (part.is_sure and not part.options) or (part.is_a_question and not is_within)
    elif part.act in (Act.NO, Act.COURTESY, Act.YES):
        holds = not part.options or (part.is_sure and not is_within)
    else:
        holds = part.act not in REQUESTS | STATUSES
    is_bare = is_within and part.chances.get(Act.DETAIL, 0) >= part.chances.get(Act.REMARK, 0)
    is_bare = is_bare and (part.act not in QUESTIONS or bool(part.options))
    return part if holds else part.taken_for(Act.DETAIL if is_bare else Act.REMARK)
