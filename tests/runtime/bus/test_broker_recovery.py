import asyncio
import json
import shutil

from countersign_contracts.team import HandoffRequested, PersonReplied
from countersign_contracts.topology import CHANNEL_OF_EVENT, GATEWAY, inbox_prefix
from countersign_runtime.bus.broker_setup import ADMIN
from tests.support import eventually
from tests.support.probe_service import incoming, outgoing, start_consumer, start_probe


async def sent_long_ago(harness, running, age):
    event = outgoing()
    async with running.database.transaction() as work:
        work.emit(event)
    await harness.settled()
    await harness.sql(
        GATEWAY,
        "UPDATE outbox SET created_at = now() - %(age)s::interval, "
        "sent_at = now() - %(age)s::interval WHERE id = %(id)s",
        {"age": age, "id": event.id},
    )
    return event


def wipe(broker):
    broker.stop()
    shutil.rmtree(broker.folder / "jetstream")
    broker.start()


async def test_a_wiped_broker_gets_back_every_retained_event(harness):
    running = await start_probe(harness)
    await running.database._relay.refill_new_streams()
    _too_old, *retained = [
        await sent_long_ago(harness, running, age) for age in ("8 days", "6 days", "1 hour")
    ]

    wipe(harness.nats)
    await harness.provision_broker()

    for event in retained:
        await harness.event(HandoffRequested, id=event.id)
    await harness.settled()
    assert {event.id for event in await harness.events(HandoffRequested)} == {
        event.id for event in retained
    }


async def test_a_service_that_was_down_during_the_wipe_refills_the_broker(harness):
    running = await start_probe(harness)
    await running.database._relay.refill_new_streams()
    older, _newer = [await sent_long_ago(harness, running, age) for age in ("2 days", "1 hour")]
    await running.stop()

    wipe(harness.nats)
    await harness.provision_broker()
    await start_probe(harness)

    assert await harness.event(HandoffRequested, id=older.id) == older


async def test_restarts_that_lose_nothing_do_not_make_old_rows_recent(harness):
    running = await start_probe(harness)
    async with running.database.transaction() as work:
        work.emit(outgoing())
    await harness.settled()
    await running.stop()
    before = await harness.sql(GATEWAY, "SELECT sent_at FROM outbox")

    for _ in range(2):
        harness.nats.stop()
        harness.nats.start()
        await harness.provision_broker()
    relay = (await start_probe(harness)).database._relay
    await relay.refill_new_streams()
    await relay._replay_latest()
    await relay.sweep()

    assert await harness.sql(GATEWAY, "SELECT sent_at FROM outbox") == before


async def test_a_service_waits_quietly_for_its_consumer_to_come_back(harness):
    received = []

    async def receive(event):
        received.append(event)

    bus = (await start_consumer(harness, receive)).service.bus
    reconnected = asyncio.Event()
    bus.on_reconnect.append(reconnected.set)
    wipe(harness.nats)
    await reconnected.wait()
    requests = bus._nats.stats["out_msgs"]
    await asyncio.sleep(1)
    requests = bus._nats.stats["out_msgs"] - requests

    await harness.provision_broker()
    await harness.publish(event := incoming())

    assert await eventually(lambda: received, 30) == [event]
    assert requests < 20


async def test_a_service_that_starts_before_its_consumer_exists_waits_for_it(harness):
    received = []

    async def receive(event):
        received.append(event)

    wipe(harness.nats)
    starting = asyncio.create_task(start_consumer(harness, receive))
    await asyncio.wait([starting], timeout=1)

    await harness.provision_broker()
    await starting
    await harness.publish(event := incoming())

    assert await eventually(lambda: received, 30) == [event]


async def test_a_pull_that_is_refused_at_once_is_repeated_only_after_a_pause(harness):
    channel = CHANNEL_OF_EVENT[PersonReplied]
    admin, consumer = (
        await harness.connect_as(ADMIN),
        f"{channel.stream}.{channel.durable(GATEWAY)}",
    )
    config = json.loads((await admin.request(f"$JS.API.CONSUMER.INFO.{consumer}")).data)["config"]
    only_brief_pulls = {"stream_name": channel.stream, "config": config | {"max_expires": 10**6}}
    await admin.request(
        f"$JS.API.CONSUMER.DURABLE.CREATE.{consumer}", json.dumps(only_brief_pulls).encode()
    )
    refusals = []

    async def note(message):
        if status := (message.headers or {}).get("Status"):
            refusals.append(status)

    await admin.subscribe(f"{inbox_prefix(GATEWAY)}.>", cb=note)
    await admin.flush()
    await start_consumer(harness, lambda _event: asyncio.sleep(0))
    await eventually(lambda: len(refusals) >= 4)

    assert set(refusals) == {"409"}
    assert len(refusals) < 10
