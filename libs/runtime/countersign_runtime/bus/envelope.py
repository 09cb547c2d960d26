"""An event as it travels."""

from dataclasses import dataclass
from typing import Self
from uuid import UUID

from countersign_contracts.base import Event
from countersign_contracts.topology import CHANNEL_OF_EVENT
from countersign_runtime.telemetry.tracing import current_context


@dataclass(frozen=True)
class Envelope:
    id: UUID
    subject: str
    body: str
    trace: dict[str, str]

    @classmethod
    def of(cls, event: Event) -> Self:
        subject = CHANNEL_OF_EVENT[type(event)].subject
        return cls(event.id, subject, event.model_dump_json(), current_context())
