"""The first guard, and the three known ways around it."""

import asyncio
import json

import pytest

from countersign_contracts.refunds import ActionExecute, RefundExecute
from countersign_contracts.topology import (
    APPROVALS,
    CLASSIFIER,
    COMMANDS,
    REFUNDS,
    ServiceName,
)
from tests.support import eventually
from tests.support.shop import (
    approval_request,
    booking,
    command_for,
    payouts,
    request_refund,
    start_approvals,
    start_refunds,
)

CONSUMER = "EVENTS.classifier_message_received"


def refusals(harness):
    return [error for error in harness.broker_errors if "permissions violation" in str(error)]


@pytest.mark.parametrize(
    ("subject", "command"), [("refund.execute", RefundExecute), ("action.execute", ActionExecute)]
)
async def test_only_approvals_may_publish_a_command_even_a_well_signed_one(
    harness, subject, command
):
    body = command_for(approval_request()).model_dump_json().encode()

    for name in set(ServiceName) - {APPROVALS}:
        await (await harness.connect_as(name)).publish(subject, body)
    await eventually(lambda: len(refusals(harness)) == 4)
    assert not await harness.events(command)

    await (await harness.connect_as(APPROVALS)).jetstream().publish(subject, body)
    assert len(await harness.events(command)) == 1


async def test_a_service_can_neither_read_commands_nor_reshape_a_stream(harness):
    classifier = await harness.connect_as(CLASSIFIER)

    await classifier.subscribe("refund.execute")
    await classifier.subscribe("_INBOX_refunds.>")
    for api in (
        f"STREAM.UPDATE.{COMMANDS}",
        "STREAM.CREATE.MINE",
        f"STREAM.PURGE.{COMMANDS}",
        f"CONSUMER.MSG.NEXT.{COMMANDS}.refunds_refund_execute",
    ):
        await classifier.publish(f"$JS.API.{api}", b"{}")

    await eventually(lambda: len(refusals(harness)) == 6)


async def test_a_reply_subject_gets_only_junk_into_the_stream_and_junk_pays_nothing(harness):
    refunds = await start_refunds(harness, booking())
    request = await request_refund(harness)
    forged = command_for(request, key=None).model_dump_json().encode()
    classifier = await harness.connect_as(CLASSIFIER)

    await classifier.publish("reply.ready", forged, reply="refund.execute")
    await classifier.publish(f"$JS.API.CONSUMER.INFO.{CONSUMER}", forged, reply="refund.execute")
    await classifier.publish(f"$JS.ACK.{CONSUMER}.1.1.1.1.0", forged, reply="refund.execute")
    await classifier.flush()
    # A newer broker may refuse some of these. Whatever gets through is set aside.
    await asyncio.sleep(0.2)
    await harness.settled()

    stored = await harness.stored(COMMANDS, "refund.execute")
    assert len(await harness.dead_letters(REFUNDS)) == len(stored) > 0
    assert not await payouts(refunds)
    await harness.publish(command_for(request))
    await eventually(lambda: payouts(refunds))


async def test_a_pull_request_cannot_steer_a_message_to_the_payer(harness):
    refunds = await start_refunds(harness, booking())
    # Even a well-signed body, to show that it is the consumer's filter that stops this one.
    body = command_for(await request_refund(harness)).model_dump_json()
    await harness.publish_raw("message.received", body)
    classifier = await harness.connect_as(CLASSIFIER)

    await classifier.publish(f"$JS.API.CONSUMER.MSG.NEXT.{CONSUMER}", b"1", reply="refund.execute")

    async def pulled():
        info = await classifier.request(f"$JS.API.CONSUMER.INFO.{CONSUMER}")
        return json.loads(info.data)["num_pending"] == 0

    await eventually(pulled)
    await harness.settled()
    assert not await payouts(refunds)


async def test_a_reply_to_header_cannot_make_approvals_publish(harness):
    await start_approvals(harness)
    refunds = await harness.connect_as(REFUNDS)
    body = approval_request().model_dump_json().encode()

    await refunds.jetstream().publish(
        "approval.requested", body, headers={"reply_to": "refund.execute"}
    )
    await eventually(lambda: harness.sql(APPROVALS, "SELECT id FROM approvals"))
    await asyncio.sleep(0.2)
    await harness.settled()

    assert await harness.stored(COMMANDS, "refund.execute") == []
