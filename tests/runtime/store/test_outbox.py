import asyncio
import shutil

import pytest
from opentelemetry import trace

from countersign_contracts.team import HandoffRequested, PersonReplied
from countersign_contracts.topology import EVENTS, GATEWAY
from countersign_runtime.store.relay import Relay
from countersign_runtime.telemetry.tracing import trace_id_of, tracer
from tests.support import eventually
from tests.support.probe_service import incoming, outgoing, start_probe


async def emit(running):
    event = outgoing()
    async with running.database.transaction() as work:
        work.emit(event)
    return event


def emitting_once(service, database):
    async def handle(_event, work):
        work.emit(outgoing())

    service.bus.on(PersonReplied, database.once(handle))


async def test_a_committed_event_is_published_once_and_its_row_is_kept(harness):
    event = await emit(await start_probe(harness))
    await harness.settled()

    assert await harness.events(HandoffRequested) == [event]
    assert await harness.sql(GATEWAY, "SELECT id FROM outbox") == [{"id": event.id}]


async def test_a_rolled_back_transaction_emits_nothing(harness):
    running = await start_probe(harness)

    with pytest.raises(ZeroDivisionError):
        async with running.database.transaction() as work:
            work.emit(outgoing())
            raise ZeroDivisionError
    committed = await emit(running)
    await harness.settled()

    assert await harness.events(HandoffRequested) == [committed]


async def test_an_event_committed_while_the_broker_is_down_is_sent_when_it_returns(harness):
    running = await start_probe(harness)
    harness.nats.stop()

    event = await emit(running)
    harness.nats.start()
    await harness.settled()

    assert await harness.events(HandoffRequested) == [event]


async def test_an_event_survives_a_crash_between_commit_and_send(harness, monkeypatch):
    with monkeypatch.context() as crash:
        crash.setattr(Relay, "send_now", lambda *_: None)
        crash.setattr(Relay, "sweep", lambda _: asyncio.sleep(0))
        crashing = await start_probe(harness)
        event = await emit(crashing)
        await crashing.stop()
    assert await harness.events(HandoffRequested) == []

    await start_probe(harness)
    await harness.settled()

    assert await harness.events(HandoffRequested) == [event]


async def test_recent_events_are_sent_again_to_a_broker_that_lost_them(harness):
    event = await emit(await start_probe(harness))
    await harness.settled()

    harness.nats.stop()
    shutil.rmtree(harness.nats.folder / "jetstream")
    harness.nats.start()
    await harness.provision_broker()

    assert await harness.event(HandoffRequested) == event


async def test_an_event_delivered_many_times_to_two_replicas_is_handled_once(harness):
    for _ in range(2):
        await start_probe(harness, emitting_once)
    event = incoming()

    for _ in range(8):
        await harness.publish(event)
    await harness.settled()

    assert len(await harness.events(HandoffRequested)) == 1


async def test_a_failed_attempt_does_not_count_as_received(harness):
    attempts = []

    async def handle(_event, work):
        attempts.append(outgoing())
        work.emit(attempts[-1])
        if len(attempts) == 1:
            raise RuntimeError("first try")

    await start_probe(harness, lambda service, db: service.bus.on(PersonReplied, db.once(handle)))
    await harness.publish(incoming())
    await harness.settled()

    assert await harness.events(HandoffRequested) == [attempts[1]]


async def test_a_message_waits_out_a_database_outage(harness):
    running = await start_probe(harness, emitting_once)
    harness.postgres.stop()

    await harness.publish(incoming())
    not_ready = await running.internal.get("/readyz")
    harness.postgres.start()
    await harness.settled()

    assert (not_ready.status_code, not_ready.json()["nats"]) == (503, "ok")
    assert len(await harness.events(HandoffRequested)) == 1
    assert await harness.dead_letters(GATEWAY) == []


async def test_a_service_goes_on_consuming_after_the_broker_restarts(harness):
    running = await start_probe(harness, emitting_once)
    harness.nats.stop()
    await eventually(lambda: not running.service.bus.connected)
    harness.nats.start()

    await harness.publish(incoming())
    await harness.settled()

    assert len(await harness.events(HandoffRequested)) == 1


async def test_a_handler_s_events_continue_the_trace_of_its_input(harness):
    await start_probe(harness, emitting_once)
    trace_id = "ab" * 16

    headers = {"traceparent": f"00-{trace_id}-{'cd' * 8}-01"}
    await harness.publish_raw("person.replied", incoming().model_dump_json(), headers)
    await harness.settled()

    [sent] = await harness.stored(EVENTS, "handoff.requested")
    assert trace_id_of(sent.headers) == trace_id


async def test_an_event_sent_late_from_its_row_keeps_its_trace(harness, monkeypatch):
    monkeypatch.setattr(Relay, "send_now", lambda *_: None)
    running = await start_probe(harness)

    with tracer.start_as_current_span("request") as span:
        await emit(running)
    await harness.settled()

    [sent] = await harness.stored(EVENTS, "handoff.requested")
    assert trace_id_of(sent.headers) == trace.format_trace_id(span.get_span_context().trace_id)
