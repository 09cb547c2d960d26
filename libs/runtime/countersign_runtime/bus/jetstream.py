"""A service's connection to JetStream. Acknowledgement, backoff and tracing are all here."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

import structlog
from faststream.nats import NatsBroker
from faststream.nats.message import NatsMessage
from faststream.security import SASLPlaintext
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.errors import NotFoundError
from opentelemetry.trace import Span, SpanKind
from pydantic import ValidationError

from countersign_contracts.base import Event
from countersign_contracts.topology import (
    CHANNEL_OF_EVENT,
    CHANNEL_OF_SUBJECT,
    ServiceName,
    inbox_prefix,
    streams_written_by,
)
from countersign_runtime.bus.broker_setup import begun_at
from countersign_runtime.bus.consumer import Consumer, undecoded
from countersign_runtime.bus.dead_letters import DeadLetters
from countersign_runtime.bus.envelope import Envelope
from countersign_runtime.failures import BROKER_ERRORS, NotYet, Unacceptable, describe, retry_delay
from countersign_runtime.settings import ServiceSettings
from countersign_runtime.telemetry import metrics
from countersign_runtime.telemetry.tracing import continued, current_context, mark_failed

log = structlog.get_logger(__name__)

REMEMBERED_FAULTS = 50_000
_MESSAGE_ID = "messaging.message.id"

E = TypeVar("E", bound=Event)
Handler = Callable[[E], Awaitable[Event | None]]
"""An event that a handler returns is published before its input is acknowledged."""


class Bus:
    def __init__(self, service: ServiceName, settings: ServiceSettings) -> None:
        self._service = service
        self._handlers: dict[str, Handler[Any]] = {}
        self._consumers: list[Consumer] = []
        self._faults: Counter[tuple[str, int]] = Counter()
        self._connection: Client | None = None
        self.on_connect: list[Callable[[], Awaitable[None]]] = []
        self.on_reconnect: list[Callable[[], None]] = []
        self.dead_letters = DeadLetters(service, lambda: self._nats.jetstream(), self._retry)
        self._broker = NatsBroker(
            settings.nats_url.split(","),
            name=service,
            security=SASLPlaintext(service, settings.nats_password.get_secret_value()),
            inbox_prefix=inbox_prefix(service),
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            error_cb=self._log_broker_error,
            reconnected_cb=self._reconnected,
            no_echo=True,
            apply_types=False,
            serializer=None,
            logger=None,
            graceful_timeout=None,  # `Consumer` waits for the work in hand
        )

    def on(self, kind: type[E], handler: Handler[E], *, workers: int = 16) -> None:
        channel = CHANNEL_OF_EVENT[kind]
        if channel.stream is None or self._service not in channel.consumers:
            raise ValueError(f"the topology does not let {self._service} consume {channel.subject}")
        self._handlers[channel.subject] = handler
        deliver = partial(self._deliver, channel.subject)
        self._consumers.append(Consumer(self._broker, self._service, channel, workers, deliver))

    async def watch(self, kind: type[E], notice: Callable[[E], None]) -> None:
        """Gives every replica a passing look at each event. Nothing is stored or retried."""

        subject = CHANNEL_OF_EVENT[kind].subject
        subscriber = self._broker.subscriber(subject, no_reply=True, decoder=undecoded)

        @subscriber
        async def receive(message: NatsMessage) -> None:
            with suppress(ValidationError):
                notice(kind.model_validate_json(message.body))

        await subscriber.start()

    async def announce(self, event: Event) -> None:
        """Tells other replicas' watchers, if the broker is there."""
        if self.connected:
            subject = CHANNEL_OF_EVENT[type(event)].subject
            with suppress(*BROKER_ERRORS):
                await self._nats.publish(subject, event.model_dump_json().encode())

    async def send(self, envelope: Envelope) -> bool:
        """Returns once the stream has stored it: True, unless it knew it for a repeat."""
        if not self.connected:
            raise NotYet("NATS is not connected")
        with _span("send", envelope.subject, SpanKind.PRODUCER, envelope.trace) as span:
            span.set_attribute(_MESSAGE_ID, str(envelope.id))
            try:
                receipt = await self._jetstream.publish(
                    envelope.subject,
                    envelope.body.encode(),
                    headers={"Nats-Msg-Id": str(envelope.id), **current_context()},
                    stream=str(CHANNEL_OF_SUBJECT[envelope.subject].stream),
                    timeout=3,
                )
            except BROKER_ERRORS as error:
                raise NotYet(f"NATS did not store it: {describe(error)}") from error
        return not receipt.duplicate

    async def stream_beginnings(self) -> dict[str, datetime]:
        """When each stream that we publish to was created."""
        try:
            return {
                stream: begun_at(await self._nats.jetstream().stream_info(stream))
                for stream in streams_written_by(self._service)
            }
        except BROKER_ERRORS as error:
            raise NotYet(f"NATS did not describe its streams: {describe(error)}") from error

    @property
    def connected(self) -> bool:
        return self._connection is not None and self._connection.is_connected

    async def probe(self) -> None:
        """Raises unless the broker answers and has our consumers, whose lag it notes."""
        if not self.connected:
            raise NotYet("NATS is not connected")
        for subject in self._handlers:
            channel = CHANNEL_OF_SUBJECT[subject]
            durable = channel.durable(self._service)
            try:
                consumer = await self._nats.jetstream().consumer_info(str(channel.stream), durable)
            except NotFoundError:
                raise NotYet(f"NATS has no consumer {durable}") from None
            lag = (consumer.num_pending or 0) + (consumer.num_ack_pending or 0)
            metrics.CONSUMER_LAG.labels(self._service, subject).set(lag)

    async def start(self) -> None:
        self._connection = await self._broker.connect()
        self._jetstream = self._connection.jetstream()
        await self._wait_for_consumers()
        await self._broker.start()
        for consumer in self._consumers:
            consumer.pace(self._connection)
        for job in self.on_connect:
            await job()

    async def _wait_for_consumers(self) -> None:
        while True:
            try:
                return await self.probe()
            except (NotYet, *BROKER_ERRORS) as error:
                log.warning("waiting for NATS", reason=describe(error))
                await asyncio.sleep(1)

    async def stop_consuming(self) -> None:
        await asyncio.gather(*(consumer.stop() for consumer in self._consumers))

    async def close(self) -> None:
        if self.connected:
            with suppress(*BROKER_ERRORS):
                await self._nats.flush(timeout=2)
        if self._connection:
            with suppress(*BROKER_ERRORS):
                await self._connection.close()

    @property
    def _nats(self) -> Client:
        if self._connection is None:
            raise NotYet("NATS is not connected")
        return self._connection

    async def _handle(self, subject: str, body: bytes, span: Span) -> None:
        channel = CHANNEL_OF_SUBJECT[subject]
        try:
            event = channel.event.model_validate_json(body)
        except ValidationError as error:
            raise Unacceptable(f"not a {subject} event: {describe(error)}") from None
        if span.is_recording():
            span.set_attribute(_MESSAGE_ID, str(event.id))
            span.set_attribute("messaging.consumer.group.name", channel.durable(self._service))
        if result := await self._handlers[subject](event):
            await self.send(Envelope.of(result))

    async def _retry(self, subject: str, body: bytes, headers: Mapping[str, str]) -> None:
        with _span("process", subject, SpanKind.CONSUMER, headers) as span:
            await self._handle(subject, body, span)

    async def _deliver(self, subject: str, message: Msg) -> None:
        started = time.perf_counter()
        with _span("process", subject, SpanKind.CONSUMER, message.headers or {}) as span:
            try:
                await self._handle(subject, message.data, span)
            except Exception as error:
                mark_failed(span, type(error).__name__)
                result = await self._retry_or_give_up(subject, message, error)
            else:
                with suppress(*BROKER_ERRORS):  # it would only come again
                    await message.ack()
                result = "handled"
        metrics.EVENTS.labels(self._service, subject, result).observe(time.perf_counter() - started)

    async def _retry_or_give_up(self, subject: str, message: Msg, error: Exception) -> str:
        delivery = message.metadata
        attempt = delivery.num_delivered
        if not isinstance(error, NotYet):
            attempt = self._count_fault(subject, delivery.sequence.stream)
        delay = retry_delay(error, attempt)
        report = log.bind(
            subject=subject,
            attempt=delivery.num_delivered,
            reason=describe(error),
            exc_info=None if isinstance(error, NotYet | Unacceptable) else error,
        )
        if delay is not None:
            report.warning("will retry", delay=delay)
            await message.nak(delay=delay)
            return "retried"
        report.error("dead-lettering")
        # If this fails too, the message stays unacknowledged and comes back.
        await self.dead_letters.add(subject, message, describe(error))
        await message.ack()
        return "dead_lettered"

    def _count_fault(self, subject: str, sequence: int) -> int:
        """Apart from deliveries, so that waiting out an outage does not use up the attempts."""
        if len(self._faults) > REMEMBERED_FAULTS:
            self._faults.clear()
        self._faults[subject, sequence] += 1
        return self._faults[subject, sequence]

    async def _reconnected(self) -> None:
        log.info("reconnected to NATS")
        for callback in self.on_reconnect:
            callback()

    async def _log_broker_error(self, error: Exception) -> None:
        # A refused publish surfaces only here; its caller sees a bare time-out.
        log.warning("NATS error", reason=describe(error))


def _span(
    operation: str, subject: str, kind: SpanKind, parent: Mapping[str, str]
) -> AbstractContextManager[Span]:
    attributes = {
        "messaging.system": "nats",
        "messaging.operation.name": operation,
        "messaging.operation.type": operation,
        "messaging.destination.name": subject,
    }
    return continued(parent, f"{operation} {subject}", kind, attributes)
