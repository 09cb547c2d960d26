"""Where a conversation stands. Each reply carries it in its focus, and the next turn brings it."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Self
from uuid import UUID

from pydantic import ValidationError

from countersign_contracts.base import Frozen
from countersign_contracts.conversation import Focus, Intent, Route, Speaker, Turn
from countersign_contracts.language import _
from countersign_refunds.understanding.commands import Wish

_AN_ANSWER = Intent(route=Route.REFUND_REQUEST, confidence=1)


class Gap(StrEnum):
    """What the agent has asked for."""

    WHICH = "which"
    REMEDY = "remedy"
    HOW_MANY = "how_many"
    VARIANT = "variant"
    ADDRESS = "address"
    TIME = "time"
    PHOTO = "photo"
    GO_AHEAD = "go_ahead"


def yes_and_no() -> tuple[str, str]:
    """The labels of the buttons under a proposal."""
    return _("Yes, go ahead"), _("No, leave it")


class Option(Frozen):
    label: str
    wish: Wish
    """What picking it makes of the wish that was asked about."""


class Agenda(Frozen):
    order_ids: tuple[str, ...] = ()
    discussed: tuple[UUID, ...] = ()
    """The requests that the last reply was about."""
    product_ids: tuple[str, ...] = ()
    wishes: tuple[Wish, ...] = ()
    """Those not yet acted on. The gap is in the first, unless all wait for a go-ahead."""
    gap: Gap | None = None
    options: tuple[Option, ...] = ()
    asked_again: bool = False

    @classmethod
    def of(cls, turn: Turn) -> Self:
        focus = turn.focus
        last = next((m for m in reversed(turn.history) if m.role is not Speaker.CUSTOMER), None)
        # Once anything else has been said to the customer, a yes may be meant for that.
        notes = focus.notes if last and last.focus else {}
        try:
            return cls.model_validate(notes | {"order_ids": focus.order_ids})
        except ValidationError:
            return cls(order_ids=focus.order_ids)  # written by another release

    @classmethod
    def after(cls, parts: Iterable[Focus | None]) -> Self:
        """Of a reply that is made of several, none of which asks anything."""
        agendas = [cls.model_validate(each.notes | dict(each)) for each in parts if each]
        return cls(
            order_ids=tuple(dict.fromkeys(id for each in agendas for id in each.order_ids)),
            discussed=tuple(id for each in agendas for id in each.discussed),
            product_ids=tuple(id for each in agendas for id in each.product_ids),
        )

    def asks_for(self, gap: Gap, wishes: Sequence[Wish]) -> bool:
        """Whether that would be the same question again."""
        compared = wishes if gap is Gap.GO_AHEAD else wishes[:1]
        is_alike = self.gap is gap and len(wishes) == len(self.wishes)
        return is_alike and all(map(Wish.repeats, compared, self.wishes))

    def focus(self) -> Focus:
        notes = self.model_dump(mode="json", exclude={"order_ids"}, exclude_defaults=True)
        awaiting = _AN_ANSWER if self.gap else None
        return Focus(order_ids=self.order_ids, awaiting=awaiting, notes=notes)
