"""Reads a message's clauses again, beside what the agent last said and what is waiting."""

from dataclasses import replace

from countersign_contracts.clauses import Act
from countersign_contracts.conversation import Route
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.agenda import Agenda, Gap
from countersign_refunds.understanding.lexicon import Cue, has
from countersign_refunds.understanding.message import Message, Part
from countersign_refunds.understanding.weighing import (
    ACTIONS,
    FOR_MONEY,
    QUESTIONS,
    REQUESTS,
    STATUSES,
    has_sign,
    weighed,
)

LONGEST_SHORT_ANSWER = 6
_ACT_OF_ROUTE = {Route.ORDER_STATUS: Act.ORDER_STATUS, Route.REFUND_STATUS: Act.REFUND_STATUS}


def in_context(message: Message, route: Route, agenda: Agenda, account: Account) -> Message:
    parts = weighed(message.parts)
    asks_clearly = any(part.act in REQUESTS and has_sign(part, part.act) for part in parts)
    status = None if agenda.gap or asks_clearly else _ACT_OF_ROUTE.get(route)
    has_its_status = any(part.act in STATUSES for part in parts)
    is_waiting = bool(agenda.gap) or any(account.waiting())

    def act_of(part: Part) -> Act:
        if status and not has_its_status and (part.act not in QUESTIONS or len(parts) == 1):
            return status
        if part.act is Act.WRONG_ITEM and message.has(Cue.MEANT) and not part.mentions:
            return Act.REMARK  # "sorry, wrong one, I meant the teapot"
        if part.act is Act.WITHDRAW and part.has(Cue.UNWANTED) and not part.has(*FOR_MONEY):
            return Act.REFUND if part.mentions else part.act
        if agenda.gap or agenda.discussed:
            return Act.DETAIL if _may_answer(part, message, agenda) else part.act
        if part.act is Act.CORRECT:
            return Act.DETAIL
        is_only_keeping = asks_clearly or (part.has(Cue.KEEP) and len(parts) > 1)
        return (
            Act.KEEP
            if part.act is Act.WITHDRAW and is_only_keeping and not is_waiting
            else part.act
        )

    parts = [part.taken_for(act_of(part)) for part in parts]
    if message.address and not agenda.gap and all(p.act is not Act.CHANGE_ADDRESS for p in parts):
        first = next(part for part in parts if part.has_address or part is parts[-1])
        parts[parts.index(first)] = first.taken_for(Act.CHANGE_ADDRESS)
    return _with_a_copied_address(replace(message, parts=tuple(parts)), agenda, account)


def _may_answer(part: Part, message: Message, agenda: Agenda) -> bool:
    """Alone, "gift card" reads as a help topic, "navy" as stock and "Monday" as a status."""
    is_short = len(message.words) <= LONGEST_SHORT_ANSWER
    if part.act in QUESTIONS:
        is_a_question = part.text.endswith("?") and (part.act is Act.QUESTION or not agenda.gap)
        return not is_a_question and (is_short or (part.act is Act.STOCK and bool(agenda.gap)))
    is_doubtful = part.act in REQUESTS | STATUSES and not has_sign(part, part.act)
    return is_short and (
        part.act is Act.REMARK or (is_doubtful and bool(agenda.gap) and not part.has(Cue.IT))
    )


def _with_a_copied_address(message: Message, agenda: Agenda, account: Account) -> Message:
    """In "send A-1 to the same address as A-2", nothing is wanted of A-2."""
    is_asked = agenda.gap is Gap.ADDRESS
    if message.address or not (is_asked or Act.CHANGE_ADDRESS in message.acts):
        return message
    naming = [p for p in message.parts if p.order_ids or p.mentions or p.has(Cue.ORDER)]
    naming = [p for p in naming if is_asked or p.act is Act.CHANGE_ADDRESS or p.act not in ACTIONS]
    for part in reversed(naming):
        mentioned = [word for mention in part.mentions for word in mention.words[:1]]
        names = [w for w in part.words if w.has(Cue.REFERENCE) or w in mentioned]
        lead = part.words[: part.words.index(names[-1])] if names else ()
        cue = next((n for n, w in enumerate(lead) if w.has(Cue.SAME, Cue.ADDRESS, Cue.ONE)), None)
        has_another = (
            is_asked or part is not naming[0] or len(names) > 1 or has(lead[:cue], Cue.ORDER)
        )
        if cue is None or not has_another:
            continue
        if names[-1].has(Cue.REFERENCE):
            sources, rest = part.order_ids[-1:], replace(part, order_ids=part.order_ids[:-1])
        else:
            sources = tuple(key.order_id for key in part.mentions[-1].keys)
            rest = replace(part, mentions=part.mentions[:-1])
        known = {address for id, address in account.other_addresses(()).items() if id in sources}
        parts = tuple(replace(rest, words=tuple(lead)) if p is part else p for p in message.parts)
        return replace(message, parts=parts, address=known.pop() if len(known) == 1 else None)
    return message
