"""What approvals tells the gateway, and asks of it, to count conversations."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import AwareDatetime, Field

from countersign_contracts.base import Frozen, Text

MOST_DAYS = 366
COUNTING_SECONDS = 45
"""The limit, which allows for a year of a large shop."""
PAGE = 50
"""Rows of a figure's list."""
MOST_QUESTIONS = 1000
"""That are grouped by meaning."""
QUOTED_CHARACTERS = 300


class State(StrEnum):
    """A conversation is in exactly one."""

    RESOLVED = "resolved"
    FINISHED_BY_PERSON = "finished_by_person"
    WAITING = "waiting"
    ABANDONED = "abandoned"


class TeamWork(StrEnum):
    """Where a ticket, a draft or a request stands. Of several, the first listed counts."""

    TICKET_OPEN = "ticket_open"
    DRAFT_OPEN = "draft_open"
    REQUEST_OPEN = "request_open"
    RETURN_AWAITED = "return_awaited"
    PAYOUT_OPEN = "payout_open"
    TICKET_RESOLVED = "ticket_resolved"
    DRAFT_DECIDED = "draft_decided"
    REQUEST_REJECTED = "request_rejected"
    REQUEST_OF_STAFF = "request_of_staff"
    REQUEST_LAPSED = "request_lapsed"
    REQUEST_DONE = "request_done"
    REQUEST_WITHDRAWN = "request_withdrawn"


class Team(Frozen):
    """The half of a conversation's story that only approvals knows."""

    work: dict[str, TeamWork] = {}
    """By the conversation's id."""
    open_orders: tuple[str, ...] = ()
    """Those with a request that is undecided, or approved and not yet carried out."""


class Period(Frozen):
    midnights: tuple[AwareDatetime, ...] = Field(min_length=2, max_length=MOST_DAYS + 1)
    """The start of each day, and the end of the last. Not every day has 24 hours."""

    @property
    def since(self) -> datetime:
        return self.midnights[0]

    @property
    def until(self) -> datetime:
        return self.midnights[-1]


class ConversationFilter(Frozen):
    state: State | None = None
    reason: Text | None = None
    reply: Literal["agent", "person", "awaited"] | None = None
    """Those with the agent's first reply, with a person's, or handed over and without one."""


class MessageFilter(Frozen):
    outcome: Text | None = None
    handoff_reason: Text | None = None
    only: Literal["injection", "model", "helpful", "not_helpful"] | None = None
