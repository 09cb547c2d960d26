"""What an administrator sets up on NATS before any service starts, all from the topology."""

import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import nats
from nats.js import JetStreamContext
from nats.js.api import AckPolicy, ConsumerConfig, StorageType, StreamConfig, StreamInfo
from nats.js.errors import NotFoundError

from countersign_contracts.topology import (
    CHANNELS,
    ServiceName,
    dead_letter_stream,
    dead_letter_subject,
    permissions,
)

ADMIN = "admin"
ACK_WAIT_SECONDS = 9
STREAM_RETENTION = timedelta(days=7)
_BEGUN = "Holds what was sent since "


def authorization_block(passwords: Mapping[str, str]) -> str:
    """The part of the server's configuration that gives each service a user of its own."""
    users = [
        {"user": ADMIN, "password": passwords[ADMIN]},
        *(
            {"user": service, "password": passwords[service], "permissions": permissions(service)}
            for service in ServiceName
        ),
    ]
    return f"authorization: {json.dumps({'users': users}, indent=2)}\n"


async def provision(url: str, admin_password: str, replicas: int = 1) -> None:
    """Creates or updates every stream and consumer. Running it again changes nothing."""
    connection = await nats.connect(
        url.split(","), user=ADMIN, password=admin_password, max_reconnect_attempts=3
    )
    try:
        jetstream = connection.jetstream()
        for stream in _streams():
            await _put_stream(jetstream, replace(stream, num_replicas=replicas))
        for channel in CHANNELS:
            for service in channel.consumers:
                consumer = ConsumerConfig(
                    durable_name=channel.durable(service),
                    # One each: NATS 2.9 ignores a list of filters and delivers everything.
                    filter_subject=channel.subject,
                    ack_policy=AckPolicy.EXPLICIT,
                    ack_wait=ACK_WAIT_SECONDS,
                    # Messages waiting out a backoff count too, and must not stall the rest.
                    max_ack_pending=20_000,
                )
                await jetstream.add_consumer(str(channel.stream), consumer)
    finally:
        await connection.close()


def begun_at(stream: StreamInfo) -> datetime:
    """From the description, because the server's own `created` can move when it restarts."""
    description = stream.config.description or ""
    if description.startswith(_BEGUN):
        return datetime.fromisoformat(description.removeprefix(_BEGUN))
    return stream.created or datetime.fromtimestamp(0, UTC)


def _streams() -> list[StreamConfig]:
    events = [
        StreamConfig(
            name=name,
            subjects=[channel.subject for channel in CHANNELS if channel.stream == name],
            storage=StorageType.FILE,
            max_age=STREAM_RETENTION.total_seconds(),
            duplicate_window=120,
        )
        for name in {channel.stream for channel in CHANNELS if channel.stream}
    ]
    dead_letters = [
        StreamConfig(
            name=dead_letter_stream(service),
            subjects=[dead_letter_subject(service)],
            storage=StorageType.FILE,
            duplicate_window=120,
        )
        for service in ServiceName
    ]
    return events + dead_letters


async def _put_stream(jetstream: JetStreamContext, stream: StreamConfig) -> None:
    try:
        existing = await jetstream.stream_info(str(stream.name))
    except NotFoundError:
        await jetstream.add_stream(replace(stream, description=f"{_BEGUN}{datetime.now(UTC)}"))
    else:
        await jetstream.update_stream(replace(stream, description=f"{_BEGUN}{begun_at(existing)}"))
