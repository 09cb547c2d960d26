"""Narrows a customer's orders down to those that a message can mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from countersign_refunds.books.purchase import Purchase
from countersign_refunds.dialogue import words
from countersign_refunds.dialogue.memory import Memory, Question
from countersign_refunds.dialogue.mentions import find_mentions
from countersign_refunds.dialogue.words import Clause, Stance
from countersign_refunds.orders.order import Status
from countersign_refunds.orders.references import References

_BOOKINGS = {Status.SCHEDULED, Status.COMPLETED}
_GOODS = {Status.PENDING, Status.SHIPPED, Status.DELIVERED}
_KINDS = (
    (words.vocabulary("booking bookings appointment appointments reservation visit"), _BOOKINGS),
    (
        words.vocabulary("subscription subscriptions membership renew renews renewal"),
        {Status.ACTIVE},
    ),
    (words.vocabulary("parcel package delivery shipment tracking"), _GOODS),
)
_FITS_THE_VERB = (
    (words.CANCELLING, {Status.PENDING, Status.SCHEDULED, Status.ACTIVE}),
    (words.RETURNING - {"back"}, {Status.DELIVERED, Status.SHIPPED}),
    (words.vocabulary("upcoming next"), {Status.SCHEDULED, Status.ACTIVE}),
)
_AROUND_A_CHOICE = words.vocabulary("the number option please and")
_LATEST = re.compile(r"\b(?:latest|newest|most recent|last (?:order|purchase|booking))\b")
_THE_ORDER = re.compile(r"\b(?:my|the|this|our) (?:order|purchase)\b")
_ANOTHER = re.compile(r"\b(?:another|different|other) (?:order|booking|purchase|one)\b")
_OVERVIEW = re.compile(
    r"\b(?:orders|bookings|purchases|appointments|reservations|subscriptions|refunds|account"
    r"|history|what (?:have|did) i)\b"
)


@dataclass(frozen=True)
class Reading:
    """A message, as read against one customer's orders."""

    text: str
    references: References

    @cached_property
    def clauses(self) -> list[Clause]:
        return words.clauses(self.references.rest)

    @cached_property
    def said(self) -> list[str]:
        return [word for clause in self.clauses for word in clause.words]

    def has(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(" ".join(self.said)))

    @property
    def wants_overview(self) -> bool:
        return self.has(_OVERVIEW)


@dataclass(frozen=True)
class Candidates:
    purchases: list[Purchase]
    named: bool
    """False when nothing in the message or the conversation points at them."""

    @property
    def certain(self) -> Purchase | None:
        return self.purchases[0] if self.named and len(self.purchases) == 1 else None


def which_order(reading: Reading, purchases: Sequence[Purchase], memory: Memory) -> Candidates:
    by_id = {purchase.order.id: purchase for purchase in purchases}
    if reading.references.known:
        return Candidates([by_id[id] for id in _referenced(reading) if id in by_id], named=True)
    in_focus = [by_id[id] for id in memory.order_ids if id in by_id]
    if len(in_focus) == 1 and memory.question in (Question.WHICH_ITEMS, Question.HOW_MANY):
        return Candidates(in_focus, named=True)
    if len(in_focus) > 1 and (places := chosen_places(reading, len(in_focus))):
        return Candidates([in_focus[place] for place in places], named=True)
    if reading.has(_ANOTHER):
        others = [purchase for purchase in purchases if purchase not in in_focus]
        return Candidates(others or list(purchases), named=len(in_focus) == 1)

    described = _described(reading, purchases)
    if described is not None:
        described = [purchase for purchase in described if purchase in in_focus] or described
        return Candidates(_likeliest(reading, described), named=True)
    if reading.has(_LATEST):
        return Candidates(_likeliest(reading, list(purchases)), named=True)
    if reading.wants_overview:
        return Candidates(list(purchases), named=False)
    if len(in_focus) == 1:
        offered = memory.question is Question.WHICH_ORDER
        agreed = words.says_yes(reading.text) or bool(words.REQUESTING & set(reading.said))
        return Candidates(in_focus, named=agreed or not offered)
    if memory.question is Question.WHICH_ORDER and in_focus:
        return Candidates(in_focus, named=False)
    return Candidates(list(purchases), named=len(purchases) == 1 and reading.has(_THE_ORDER))


def chosen_places(reading: Reading, options: int) -> list[int]:
    """Which of a numbered list are meant by "the second one", "the last" or just "1 and 3"."""
    said = [word for word in reading.said if word not in _AROUND_A_CHOICE]
    places = [words.ORDINALS[word] for word in said if word in words.ORDINALS]
    if said[-1:] == ["last"] or said[-2:] == ["last", "one"]:
        places.append(options - 1)
    if all(word.isdecimal() for word in said):
        places += [(words.number(word) or 0) - 1 for word in said]
    return places if all(0 <= place < options for place in places) else []


def _referenced(reading: Reading) -> Sequence[str]:
    """Leaves out the BK-2 of "cancel BK-1 but keep BK-2"."""
    known = reading.references.known
    if len(known) == 1:
        return known
    stances = [
        clause.stance
        for clause in reading.clauses
        for word in clause.words
        if word == words.REFERENCE
    ]
    if len(stances) != len(known):
        return known
    return [
        id for id, stance in zip(known, stances, strict=True) if stance is not Stance.KEEPS
    ] or known


def _described(reading: Reading, purchases: Sequence[Purchase]) -> list[Purchase] | None:
    """The orders that have an item, or are of a kind, that the message names."""
    names = {
        f"{place} {key}": line.name
        for place, purchase in enumerate(purchases)
        for key, line in purchase.order.lines_by_id.items()
    }
    mentions = find_mentions(reading.clauses, names)
    wanted = [mention for mention in mentions if mention.stance is Stance.ASKS] or mentions
    if wanted:
        places = [{int(key.split()[0]) for key in mention.keys} for mention in wanted]
        return [
            purchases[place] for place in sorted(set.intersection(*places) or set.union(*places))
        ]
    for cues, statuses in _KINDS:
        if cues & set(reading.said):
            return [purchase for purchase in purchases if purchase.order.status in statuses] or None
    return None


def _likeliest(reading: Reading, purchases: list[Purchase]) -> list[Purchase]:
    """Drops only those that the message cannot mean. Whatever is left in doubt gets a question."""
    dates = [purchase.order.placed_at for purchase in purchases]
    if reading.has(_LATEST) and all(dates):
        return [
            purchase
            for purchase in purchases
            if purchase.order.placed_at == max(filter(None, dates))
        ]
    if reading.wants_overview:
        return purchases
    purchases = [p for p in purchases if p.status is not Status.CANCELLED] or purchases
    for verbs, statuses in _FITS_THE_VERB:
        if verbs & set(reading.said):
            return [purchase for purchase in purchases if purchase.status in statuses] or purchases
    return purchases
