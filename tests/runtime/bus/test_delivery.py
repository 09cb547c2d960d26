import asyncio
import time
from itertools import pairwise

import pytest

from countersign_contracts.dispatch import MessageReceived
from countersign_contracts.team import HandoffRequested, PersonReplied
from countersign_contracts.topology import GATEWAY
from countersign_runtime import failures
from countersign_runtime.bus import broker_setup, consumer
from countersign_runtime.failures import NotYet, Unacceptable, retry_delay
from tests.support import eventually
from tests.support.probe_service import incoming, outgoing, start_consumer, start_probe


class Handler:
    """Raises each of its errors in turn, then succeeds."""

    def __init__(self, *errors):
        self.errors, self.called_at, self.handled = list(errors), [], []

    async def __call__(self, event):
        self.called_at.append(time.monotonic())
        if self.errors:
            raise self.errors.pop(0)
        self.handled.append(event)


def test_delays_grow_to_a_ceiling_and_a_fault_is_given_up_on():
    delays = [retry_delay(RuntimeError(), attempt) for attempt in range(1, 7)]

    assert delays[:5] == pytest.approx([0.1, 0.3, 0.9, 2.7, 8.1])
    assert delays[5] is None
    assert retry_delay(NotYet(), 1000) == 10


async def test_a_failing_handler_is_retried_no_sooner_than_its_backoff(harness):
    handler, event = Handler(*[RuntimeError("flaky")] * 3), incoming()
    await start_consumer(harness, handler)

    await harness.publish(event)
    await harness.settled()

    waits = [later - earlier for earlier, later in pairwise(handler.called_at)]
    assert handler.handled == [event]
    assert all(wait > least for wait, least in zip(waits, (0.08, 0.25, 0.8), strict=True))


async def test_a_message_that_keeps_failing_is_dead_lettered(harness, monkeypatch):
    monkeypatch.setattr(failures, "FAULT_ATTEMPTS", 2)
    event = incoming()
    await start_consumer(harness, Handler(*[RuntimeError("broken")] * 9))

    await harness.publish(event)
    await harness.settled()

    [letter] = await harness.dead_letters(GATEWAY)
    assert (letter.reason, letter.attempts) == ("RuntimeError: broken", 2)
    assert letter.body == event.model_dump_json().encode()


async def test_an_outage_is_retried_for_longer_than_a_fault(harness, monkeypatch):
    monkeypatch.setattr(failures, "FAULT_ATTEMPTS", 1)
    handler = Handler(NotYet("down"), NotYet("down"))
    await start_consumer(harness, handler)

    await harness.publish(incoming())
    await harness.settled()

    assert len(handler.handled) == 1


async def test_an_operator_lists_a_dead_letter_and_retries_it_until_it_works(harness):
    handler, event = Handler(Unacceptable("no"), Unacceptable("still no")), incoming("Private")
    operator = (await start_consumer(harness, handler)).internal
    await harness.publish(event)
    await harness.settled()

    listing = await operator.get("/dead-letters")
    [letter] = listing.json()
    retries = [await operator.post(f"/dead-letters/{letter['number']}/retry") for _ in range(3)]

    assert (letter["subject"], letter["reason"]) == ("person.replied", "no")
    assert "Private" not in listing.text
    assert [retry.status_code for retry in retries] == [409, 204, 404]
    assert "still no" in retries[0].json()["detail"]
    assert handler.handled == [event]
    assert (await operator.get("/dead-letters")).json() == []


async def test_junk_is_dead_lettered_at_once_and_harms_nothing_else(harness):
    junk = [b"", b"not json", b"\xff\x00\xfe", b"{}", b"[" * 100_000, b"x" * 1_000_000]
    handler, event = Handler(), incoming()
    await start_consumer(harness, handler)

    for body in junk:
        await harness.publish_raw("person.replied", body)
    await harness.publish_raw("person.replied", b"{", {"content-type": "application/json"})
    await harness.publish_raw("person.replied", b"{", {"traceparent": "nonsense"})
    await harness.publish(event)
    await harness.settled()

    assert [letter.attempts for letter in await harness.dead_letters(GATEWAY)] == [1] * 8
    assert handler.handled == [event]


async def test_a_handler_slower_than_the_acknowledgement_wait_runs_once(harness, monkeypatch):
    for module in (broker_setup, consumer):
        monkeypatch.setattr(module, "ACK_WAIT_SECONDS", 1.5)
    await harness.provision_broker()
    calls = []

    async def slow(event):
        calls.append(event)
        await asyncio.sleep(3.5)

    await start_consumer(harness, slow)
    await harness.publish(incoming())
    await harness.settled()

    assert len(calls) == 1


async def test_a_busy_replica_takes_no_more_than_its_workers_and_leaves_the_rest(harness):
    stuck, handled, release = [], [], asyncio.Event()

    async def hang(event):
        stuck.append(event)
        await release.wait()

    async def handle(event):
        handled.append(event)

    for _ in range(50):
        await harness.publish(incoming())
    await start_probe(harness, lambda service, _: service.bus.on(PersonReplied, hang, workers=3))
    await eventually(lambda: len(stuck) >= 3)
    await start_consumer(harness, handle)
    await eventually(lambda: len(handled) >= 47)
    release.set()
    await harness.settled()

    assert (len(stuck), len({event.id for event in stuck + handled})) == (3, 50)


async def test_stopping_lets_the_handler_in_hand_finish(harness):
    started, result = asyncio.Event(), outgoing()

    async def slow(_event):
        started.set()
        await asyncio.sleep(0.5)
        return result

    running = await start_consumer(harness, slow)
    await harness.publish(incoming())
    await eventually(started.is_set)
    await running.stop()

    assert await harness.events(HandoffRequested) == [result]


async def test_messages_published_while_a_service_is_down_wait_for_it(harness):
    handler, event = Handler(), incoming()
    await harness.publish(event)

    await start_consumer(harness, handler)
    await harness.settled()

    assert handler.handled == [event]


async def test_a_service_cannot_consume_what_the_topology_does_not_give_it(harness):
    with pytest.raises(ValueError, match=r"does not let gateway consume message\.received"):
        await start_probe(harness, lambda service, _: service.bus.on(MessageReceived, Handler()))
