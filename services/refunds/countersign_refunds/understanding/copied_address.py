"""In "send A-1 to the same address as A-2", nothing is wanted of A-2 but its address."""

from dataclasses import replace

from countersign_contracts.clauses import Act
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.acts import ACTIONS
from countersign_refunds.understanding.lexicon import Cue, Word, has
from countersign_refunds.understanding.message import Message, Part

_LEADS_TO_IT = (Cue.SAME, Cue.ADDRESS, Cue.ONE)


def with_a_copied_address(message: Message, account: Account, *, was_asked: bool) -> Message:
    if message.address or not (was_asked or Act.CHANGE_ADDRESS in message.acts):
        return message
    naming = [
        part
        for part in message.parts
        if _names(part) or part.has(Cue.ORDER)
        if was_asked or part.act is Act.CHANGE_ADDRESS or part.act not in ACTIONS
    ]
    sources = (p for p in reversed(naming) if _ends_in_a_source(p, was_asked or p is not naming[0]))
    if (source := next(sources, None)) is None:
        return message
    order_ids, rest = _without_its_last_name(source)
    known = {address for id, address in account.other_addresses(()).items() if id in order_ids}
    parts = tuple(rest if part is source else part for part in message.parts)
    return replace(message, parts=parts, address=known.pop() if len(known) == 1 else None)


def _names(part: Part) -> list[Word]:
    """The first word of each order and item that it names."""
    items = [mention.words[0] for mention in part.mentions]
    return [word for word in part.words if word.has(Cue.REFERENCE) or word in items]


def _ends_in_a_source(part: Part, target_is_known: bool) -> bool:
    if not (names := _names(part)):
        return False
    names_the_target = len(names) > 1 or has(part.up_to(*_LEADS_TO_IT), Cue.ORDER)
    is_led_to = has(part.words[: part.words.index(names[-1])], *_LEADS_TO_IT)
    return is_led_to and (target_is_known or names_the_target)


def _without_its_last_name(part: Part) -> tuple[tuple[str, ...], Part]:
    last = _names(part)[-1]
    rest = replace(part, words=part.words[: part.words.index(last)])
    if last.has(Cue.REFERENCE):
        return part.order_ids[-1:], replace(rest, order_ids=part.order_ids[:-1])
    order_ids = tuple(key.order_id for key in part.mentions[-1].keys)
    return order_ids, replace(rest, mentions=part.mentions[:-1])
