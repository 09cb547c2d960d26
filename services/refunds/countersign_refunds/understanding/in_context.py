"""Reads a message's clauses again, beside what the agent last said and what is waiting."""

from dataclasses import replace

from countersign_contracts.clauses import Act
from countersign_contracts.conversation import Route
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.acts import (
    QUESTIONS,
    REQUESTS,
    STATUSES,
    has_sign,
)
from countersign_refunds.understanding.agenda import Agenda, Gap
from countersign_refunds.understanding.copied_address import with_a_copied_address
from countersign_refunds.understanding.lexicon import Cue
from countersign_refunds.understanding.message import Message, Part
from countersign_refunds.understanding.weighing import weighed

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
        if agenda.gap is Gap.REMEDY and part.act not in (Act.KEEP, Act.REFUND, Act.SWAP):
            return (
                Act.SWAP if part.has(Cue.SWAP) else Act.REFUND if part.has(Cue.REFUND) else part.act
            )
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
    message = replace(message, parts=tuple(parts))
    return with_a_copied_address(message, account, was_asked=agenda.gap is Gap.ADDRESS)


def _may_answer(part: Part, message: Message, agenda: Agenda) -> bool:
    """Alone, "gift card" reads as a help topic, "navy" as stock and "Monday" as a status."""
    if part.has(Cue.STORE_CREDIT, Cue.MEANT) and part.act in {*QUESTIONS, Act.REMARK}:
        return not part.has(Cue.WHAT_IF, Cue.WHERE)
    is_short = len(message.words) <= LONGEST_SHORT_ANSWER
    if part.act in QUESTIONS:
        is_a_question = part.is_a_question and (part.act is Act.QUESTION or not agenda.gap)
        return not is_a_question and (is_short or (part.act is Act.STOCK and bool(agenda.gap)))
    is_doubtful = part.act in REQUESTS | STATUSES and not has_sign(part, part.act)
    return is_short and (
        part.act is Act.REMARK or (is_doubtful and bool(agenda.gap) and not part.has(Cue.IT))
    )
