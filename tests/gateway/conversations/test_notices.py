import json
from contextlib import asynccontextmanager
from uuid import uuid4

from countersign_contracts.conversation import Intent, Route
from countersign_contracts.dispatch import QuestionClassified
from countersign_contracts.refunds import ApprovalDecided, ApprovalSuperseded, RefundSettled
from countersign_contracts.team import PersonReplied
from tests.support.shop import as_customer, start_gateway


def refund(talk):
    terms = {"order_id": "BK-7", "currency": "USD", "amount_minor": 12000}
    return {"approval_id": uuid4(), "conversation_id": talk, **terms}


@asynccontextmanager
async def events(gateway, talk, **headers):
    """Yields a function that reads the next server-sent event."""
    url = f"/v1/conversations/{talk}/events"
    async with gateway.public.stream("GET", url, headers=as_customer() | headers) as response:
        lines = response.aiter_lines()

        async def next_event():
            fields = {}
            while line := await anext(lines):
                name, _, value = line.partition(": ")
                fields[name] = value
            return fields | json.loads(fields["data"])

        yield next_event


async def test_notices_are_told_once_and_in_order_however_they_arrive(harness, chat):
    terms = refund(talk := await chat.exchange("hi"))
    lowered = terms | {"amount_minor": 5000}

    for _ in range(2):
        await harness.publish(RefundSettled(**lowered, status="succeeded", revision=1))
        await harness.publish(ApprovalDecided(**terms, status="approved", approved_minor=5000))
    await harness.settled()

    assert (await chat.transcript(talk, "outcome"))[2:] == ["refund_approved", "refund_paid"]
    approved, paid = (await chat.transcript(talk))[2:]
    assert "$50.00" in approved and "$120.00" in approved and "$50.00" in paid


async def test_a_stale_success_never_follows_a_failure(harness, chat):
    terms = refund(talk := await chat.exchange("hi"))
    await harness.publish(ApprovalDecided(**terms, status="approved", approved_minor=12000))
    await harness.publish(RefundSettled(**terms, status="failed", revision=2))
    await harness.settled()

    await harness.publish(RefundSettled(**terms, status="succeeded", revision=1))
    await harness.settled()

    assert (await chat.transcript(talk, "outcome"))[2:] == ["refund_approved", "refund_failed"]


async def test_money_that_the_shop_has_yet_to_send_is_not_called_paid(harness, chat):
    terms = refund(talk := await chat.exchange("hi"))

    await harness.publish(ApprovalDecided(**terms, status="approved", approved_minor=12000))
    await harness.publish(RefundSettled(**terms, status="to_send", revision=1, by_hand_minor=12000))
    await harness.settled()

    assert (await chat.transcript(talk, "outcome"))[2:] == ["refund_approved"]


async def test_a_replaced_request_is_told_without_its_reason_or_a_late_approval(harness, chat):
    terms = refund(talk := await chat.exchange("hi"))
    fresh = {"replaced_by": uuid4(), "replacement": "refund $90.00 for A-1"}
    await harness.publish(ApprovalSuperseded(**terms, **fresh, what_changed="Now ben@example.com"))
    await harness.settled()

    await harness.publish(ApprovalDecided(**terms, status="approved", approved_minor=12000))
    await harness.settled()

    assert (await chat.transcript(talk, "outcome"))[2:] == ["refund_superseded", "refund_pending"]
    told = " ".join(await chat.transcript(talk))
    assert "Instead I've asked our team to refund $90.00" in told and "ben@" not in told


async def test_a_stream_shows_progress_and_messages_from_any_replica(harness, chat):
    talk = await chat.exchange("hi")
    async with events(await start_gateway(harness), talk) as next_event:
        assert [(await next_event())["text"] for _ in range(2)] == ["hi", "Re: hi"]

        response = chat.send("a question", talk)
        assert (await next_event())["text"] == "a question"
        assert (await next_event())["stage"] == "reading"
        intent = Intent(route=Route.QUESTION, confidence=1)
        await harness.publish(QuestionClassified.of(await chat.turn("a question"), intent))
        assert (await next_event())["stage"] == "searching_help_center"
        await chat.answer("a question")
        assert (await next_event())["text"] == "Re: a question"
        await response


async def test_a_stream_resumes_after_the_last_event_seen(harness, chat):
    talk = await chat.exchange("hi")
    async with events(chat.gateway, talk) as next_event:
        await next_event()
        last_seen = (await next_event())["id"]
    await harness.publish(PersonReplied(conversation_id=talk, author="rae", text="Line 1\nLine 2"))

    async with events(chat.gateway, talk, **{"Last-Event-ID": last_seen}) as next_event:
        missed = await next_event()

    assert (missed["role"], missed["text"]) == ("person", "Line 1\nLine 2")
