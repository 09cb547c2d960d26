"""What a reply leaves in its focus, so that the next message can be read as an answer to it."""

from enum import StrEnum
from typing import Self

from pydantic import ValidationError

from countersign_contracts.base import Frozen
from countersign_contracts.conversation import Focus, Intent
from countersign_refunds.books.request import Units

REQUEST_CHARACTERS = 500


class Question(StrEnum):
    WHICH_ORDER = "which_order"
    WHICH_ITEMS = "which_items"
    HOW_MANY = "how_many"
    GO_AHEAD = "go_ahead"


class Memory(Frozen):
    order_ids: tuple[str, ...] = ()
    """The orders that the reply named, as it numbered them."""
    question: Question | None = None
    request: str = ""
    """The words that led to WHICH_ORDER, which may already say which items."""
    options: tuple[str, ...] = ()
    """The line ids that WHICH_ITEMS or HOW_MANY asked about, as they were numbered."""
    units: Units = {}
    """What is agreed so far."""

    @classmethod
    def of(cls, focus: Focus) -> Self:
        try:
            return cls.model_validate(focus.notes | {"order_ids": focus.order_ids})
        except ValidationError:
            return cls(order_ids=focus.order_ids)  # written by another release

    def focus(self, awaiting: Intent | None = None) -> Focus:
        notes = self.model_dump(mode="json", exclude={"order_ids"}, exclude_defaults=True)
        return Focus(order_ids=self.order_ids, awaiting=awaiting, notes=notes)
