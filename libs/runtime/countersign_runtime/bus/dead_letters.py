"""Messages that a service gave up on, kept in a stream of its own until an operator acts."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from nats.aio.msg import Msg
from nats.js import JetStreamContext
from nats.js.errors import NotFoundError
from pydantic import AwareDatetime, ConfigDict, ValidationError

from countersign_contracts.base import Frozen, now
from countersign_contracts.topology import ServiceName, dead_letter_stream, dead_letter_subject
from countersign_runtime.telemetry import metrics

# Above any real event, and low enough that junk still fits the broker's 1 MB once in base64.
KEPT_BYTES = 600_000


class DeadLetter(Frozen):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    subject: str
    reason: str
    attempts: int
    failed_at: AwareDatetime
    traceparent: str
    body: bytes


class DeadLetters:
    def __init__(
        self,
        service: ServiceName,
        jetstream: Callable[[], JetStreamContext],
        handle: Callable[[str, bytes, Mapping[str, str]], Awaitable[None]],
    ) -> None:
        self._subject, self._stream = dead_letter_subject(service), dead_letter_stream(service)
        self._service, self._jetstream, self._handle = service, jetstream, handle

    async def add(self, subject: str, message: Msg, reason: str) -> None:
        delivery = message.metadata
        letter = DeadLetter(
            subject=subject,
            reason=reason,
            attempts=delivery.num_delivered,
            failed_at=now(),
            traceparent=(message.headers or {}).get("traceparent", "")[:55],
            body=message.data[:KEPT_BYTES],
        )
        await self._jetstream().publish(
            self._subject,
            letter.model_dump_json().encode(),
            headers={"Nats-Msg-Id": f"{subject} {delivery.timestamp} {delivery.sequence.stream}"},
        )

    async def measure(self) -> None:
        stream = await self._jetstream().stream_info(self._stream)
        metrics.DEAD_LETTERS.labels(self._service).set(stream.state.messages)

    async def list(self, after: int = 0, limit: int = 100) -> dict[int, DeadLetter]:
        """The oldest letters, by number."""
        letters: dict[int, DeadLetter] = {}
        with suppress(NotFoundError):
            while len(letters) < limit:
                stored = await self._jetstream().get_msg(
                    self._stream, after + 1, self._subject, next=True
                )
                after = stored.seq or after + 1
                with suppress(ValidationError):
                    letters[after] = DeadLetter.model_validate_json(stored.data or b"")
        return letters

    async def retry(self, number: int) -> bool:
        """Handles a letter here, since a consumer may not publish what it consumes.

        False if there is no such letter. If its handler raises again, the letter stays.
        """
        letter = (await self.list(after=number - 1, limit=1)).get(number)
        if letter is None:
            return False
        await self._handle(letter.subject, letter.body, {"traceparent": letter.traceparent})
        await self._jetstream().delete_msg(self._stream, number)
        return True
