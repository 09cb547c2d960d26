"""Wakes the requests that wait on a conversation, whichever replica changed it."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Literal
from uuid import UUID

from countersign_contracts.base import Frozen
from countersign_contracts.conversation import ConversationChanged
from countersign_contracts.dispatch import (
    IntentClassified,
    OrderIntentClassified,
    QuestionClassified,
)
from countersign_gateway.conversations.transcript import Message
from countersign_runtime.bus.jetstream import Bus
from countersign_runtime.store.database import UnitOfWork

Stage = Literal["reading", "searching_help_center", "checking_orders"]


class Progress(Frozen):
    turn_id: UUID
    stage: Stage


class Listener:
    def __init__(self, to_progress: bool) -> None:
        self._to_progress = to_progress
        self.latest: Message | None = None
        """The last message that this replica added, which saves reading it back."""
        self._woken = asyncio.Event()
        self._progress: Progress | None = None

    def wake(self, progress: Progress | None = None) -> None:
        if progress and not self._to_progress:
            return
        self._progress = progress or self._progress
        self._woken.set()

    async def wait(self, at_most: float) -> Progress | None:
        """A wake-up can be lost with the broker, so the caller looks again after a time-out too."""
        with suppress(TimeoutError):
            async with asyncio.timeout(at_most):
                await self._woken.wait()
        self._woken.clear()
        progress, self._progress = self._progress, None
        return progress


class Listeners:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._listeners: defaultdict[UUID, set[Listener]] = defaultdict(set)
        self.closed = False
        self._unwatched: dict[type[IntentClassified], Stage] = {
            QuestionClassified: "searching_help_center",
            OrderIntentClassified: "checking_orders",
        }
        bus.on_connect.append(
            lambda: bus.watch(ConversationChanged, lambda event: self._wake(event.conversation_id))
        )
        bus.on_reconnect.append(self._wake_all)

    async def watch_progress(self) -> None:
        """Not from the start: it brings every turn here again, and only event streams use it."""
        while self._unwatched:
            kind, stage = self._unwatched.popitem()
            try:
                await self._bus.watch(kind, partial(self._report, stage))
            except BaseException:
                self._unwatched[kind] = stage  # for the next stream to try again
                raise

    @contextmanager
    def listening(self, conversation_id: UUID, *, to_progress: bool = False) -> Iterator[Listener]:
        listener = Listener(to_progress)
        self._listeners[conversation_id].add(listener)
        try:
            yield listener
        finally:
            self._listeners[conversation_id].remove(listener)
            if not self._listeners[conversation_id]:
                del self._listeners[conversation_id]

    def wake_after(self, work: UnitOfWork, conversation_id: UUID, message: Message) -> None:
        async def wake_everywhere() -> None:
            for listener in self._listeners.get(conversation_id, ()):
                listener.latest = message
                listener.wake()
            await self._bus.announce(ConversationChanged(conversation_id=conversation_id))

        work.after_commit.append(wake_everywhere)

    def close(self) -> None:
        self.closed = True
        self._wake_all()

    def _report(self, stage: Stage, event: IntentClassified) -> None:
        self._wake(event.turn.conversation_id, Progress(turn_id=event.turn.id, stage=stage))

    def _wake(self, conversation_id: UUID, progress: Progress | None = None) -> None:
        for listener in self._listeners.get(conversation_id, ()):
            listener.wake(progress)

    def _wake_all(self) -> None:
        for conversation_id in self._listeners:
            self._wake(conversation_id)
