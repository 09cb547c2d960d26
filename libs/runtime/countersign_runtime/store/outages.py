"""Tells the team that something outside has stopped working, and then that it works again."""

from datetime import date

from countersign_contracts.base import now
from countersign_contracts.conversation import (
    AttentionRequested,
    Condition,
    ConditionChanged,
    Priority,
)
from countersign_runtime.store.database import Database


class Outage:
    def __init__(self, database: Database, reason: str, once_over: str) -> None:
        self._database, self._reason, self._once_over = database, reason, once_over
        self._reported_on: date | None = None
        # Mending it often takes a restart, so an earlier process may have left a ticket open.
        self._may_have_a_ticket = True

    async def report(self, note: str) -> None:
        """At most once a day, while it lasts."""
        if self._reported_on == now().date():
            return
        failing = self._condition("failing")
        ticket = AttentionRequested(
            reason=self._reason, priority=Priority.P1, note=note, condition=failing
        )
        async with self._database.transaction() as work:
            work.emit(ticket)
        self._reported_on, self._may_have_a_ticket = now().date(), True

    async def end(self) -> None:
        """Cheap enough to call after every success."""
        if not self._may_have_a_ticket:
            return
        over = ConditionChanged(condition=self._condition("working"), note=self._once_over)
        async with self._database.transaction() as work:
            work.emit(over)
        self._reported_on, self._may_have_a_ticket = None, False

    def _condition(self, state: str) -> Condition:
        return Condition(subject=self._reason, state=state, revision=int(now().timestamp() * 1e6))
