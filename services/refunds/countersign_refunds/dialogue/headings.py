"""A mail's subject heads its message. "Return for order 7" must not outbid the lamp below it."""

import re
from collections.abc import Iterator, Sequence

from countersign_contracts.clauses import Act, Clause
from countersign_contracts.conversation import OrderIntentClassified
from countersign_refunds.understanding import local
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.agenda import Agenda
from countersign_refunds.understanding.commands import Command, Target, wishes_in

_HEADING = re.compile(r".*[^.\n](?=\n\n)")
_WORD_WITHOUT_DIGITS = re.compile(r"(?<!\S)[^\s\d]+(?!\S)")


def interpret(event: OrderIntentClassified, agenda: Agenda, account: Account) -> list[Command]:
    """Where the text names items of an order, a heading about that order only says which it is."""
    commands = local.interpret(event, agenda, account)
    whole = {target.order_id for target in _targets(commands) if target.whole}
    heading = None if event.turn.proven else _HEADING.match(event.turn.text)
    if not (heading and whole):
        return commands
    narrower = local.interpret(_with_references_for(heading[0], event), agenda, account)
    itemised = {target.order_id for target in _targets(narrower) if target.line_id}
    return narrower if whole <= itemised else commands


def _with_references_for(heading: str, event: OrderIntentClassified) -> OrderIntentClassified:
    """Its other words become spaces, so that the clauses stay where they are."""
    references = _WORD_WITHOUT_DIGITS.sub(lambda word: " " * len(word[0]), heading)
    turn = event.turn.model_copy(update={"text": references + event.turn.text[len(heading) :]})
    first = Clause(start=0, end=len(heading), sentence=0, acts={Act.DETAIL: 1})
    rest = (each for each in event.clauses if each.end > len(heading))
    return event.model_copy(update={"turn": turn, "clauses": (first, *rest)})


def _targets(commands: Sequence[Command]) -> Iterator[Target]:
    return (t for wish in wishes_in(commands) if not wish.want.only_reads for t in wish.targets)
