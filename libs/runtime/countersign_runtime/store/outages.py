"""Tells the team that something outside has stopped working, and then that it works again."""

from datetime import date

from countersign_contracts.base import Event, now
from countersign_contracts.conversation import Priority
from countersign_contracts.team import AttentionRequested, Condition, ConditionChanged
from countersign_runtime.store.database import Database


class Outage:
    """Says a state when it changes, and again each day.

    A ticket may be another process's: one from before a restart, or a replica that has since gone.
    """

    def __init__(self, database: Database, reason: str, once_over: str) -> None:
        self._database, self._reason, self._once_over = database, reason, once_over
        self._last_said: tuple[str, date] | None = None

    async def report(self, note: str) -> None:
        failing = self._condition("failing")
        ticket = AttentionRequested(
            reason=self._reason, priority=Priority.P1, note=note, condition=failing
        )
        await self._say(failing.state, ticket)

    async def end(self) -> None:
        """Cheap enough to call after every success."""
        working = self._condition("working")
        await self._say(working.state, ConditionChanged(condition=working, note=self._once_over))

    async def _say(self, state: str, news: Event) -> None:
        if (saying := (state, now().date())) != self._last_said:
            async with self._database.transaction() as work:
                work.emit(news)
            self._last_said = saying

    def _condition(self, state: str) -> Condition:
        return Condition(subject=self._reason, state=state, revision=int(now().timestamp() * 1e6))
