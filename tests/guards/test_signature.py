"""The second guard. Commands are published as the broker's admin, past the first."""

import json
from base64 import b64decode, b64encode

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from countersign_contracts.refunds import ApprovalDecided
from countersign_contracts.requests import Terms
from countersign_contracts.team import AttentionRequested
from countersign_contracts.topology import REFUNDS
from tests.support import full_shop
from tests.support.full_shop import COAT, HOME, OFFICE, opened, start_full_shop
from tests.support.shop import (
    SIGNING_KEY,
    VERIFY_KEY,
    booking,
    command_for,
    key_pair,
    order,
    payouts,
    request_refund,
    start_refunds,
)


async def test_a_command_that_approvals_did_not_sign_is_dead_lettered(harness):
    refunds = await start_refunds(harness, booking(), booking("BK-8"))
    request, other = await request_refund(harness), await request_refund(harness, "Cancel BK-8")
    genuine = command_for(request, amount_minor=5000)
    tampered = {
        "amount_minor": 12000,
        "approval_id": other.approval_id,
        "order_id": "BK-8",
        "currency": "EUR",
        "policy_version": "other",
        "reviewer": "someone else",
        "kind": "exchange",
        "terms": Terms(),
        "signature": "not base64!",
    }
    forgeries = [command_for(request, key=None), command_for(request, key=key_pair()[0])]
    forgeries += [genuine.model_copy(update={name: value}) for name, value in tampered.items()]

    for forgery in forgeries:
        await harness.publish(forgery)
    await harness.settled()

    assert len(await harness.dead_letters(REFUNDS)) == len(forgeries)
    assert not await payouts(refunds)
    # The forgeries carried its id, and have not used that up.
    await harness.publish(genuine)
    await harness.settled()
    assert [payout["amount_minor"] for payout in await payouts(refunds)] == [5000]


@pytest.mark.parametrize(
    "change",
    [
        {"amount_minor": 12001},
        {"order_id": "BK-8"},
        {"order_id": "BK-404"},
        {"currency": "EUR"},
        {"policy_version": "other"},
        {"kind": "exchange"},
        {"terms": {"lines": [{"line_id": "another"}]}},
    ],
    ids=str,
)
async def test_a_signed_command_that_does_not_match_its_request_opens_a_ticket(harness, change):
    refunds = await start_refunds(harness, booking(), booking("BK-8"))

    await harness.publish(command_for(await request_refund(harness), **change))

    assert (await harness.event(AttentionRequested)).reason == "command_mismatch"
    assert not await payouts(refunds)


@pytest.mark.parametrize("status", ["rejected", "withdrawn", "expired"])
async def test_a_signed_command_for_a_closed_request_pays_nothing(harness, status):
    refunds = await start_refunds(harness, booking())
    request = await request_refund(harness)
    await harness.publish(ApprovalDecided(**request.model_dump(), status=status))
    await harness.settled()

    await harness.publish(command_for(request))

    await harness.event(AttentionRequested)
    assert not await payouts(refunds)


async def test_news_of_an_approval_pays_nothing_without_the_command(harness):
    refunds = await start_refunds(harness, booking())
    request = await request_refund(harness)

    news = ApprovalDecided(**request.model_dump(), status="approved", approved_minor=12000)
    await harness.publish(news)
    await harness.settled()

    assert not await payouts(refunds)


async def test_an_action_is_carried_out_only_with_the_terms_that_were_asked_for_and_signed(harness):
    refunds = await start_full_shop(harness, order("A-1", "pending", COAT))
    move = await opened(harness, full_shop.request("address_change", address=HOME))
    elsewhere = Terms(address=OFFICE)

    await harness.publish(command_for(move, key=None))
    await harness.publish(command_for(move).model_copy(update={"terms": elsewhere}))
    await harness.publish(command_for(move, terms=elsewhere))
    await harness.settled()

    assert len(await harness.dead_letters(REFUNDS)) == 2
    assert (await harness.event(AttentionRequested)).reason == "command_mismatch"
    assert not await payouts(refunds)


async def test_a_command_that_was_signed_under_format_1_still_pays(harness):
    refunds = await start_refunds(harness, booking())
    request = await request_refund(harness)
    id, version = str(request.approval_id), request.policy_version
    signed = f'["countersign refund.execute v1","{id}","BK-7",12000,"USD","{version}","rae"]'
    signature = Ed25519PrivateKey.from_private_bytes(b64decode(SIGNING_KEY)).sign(signed.encode())
    fields = {"approval_id", "conversation_id", "order_id", "currency", "amount_minor"}
    command = request.model_dump(mode="json", include=fields | {"policy_version"})
    command |= {"reviewer": "rae", "signature": b64encode(signature).decode()}

    await harness.publish_raw("refund.execute", json.dumps(command))
    await harness.settled()

    assert [payout["amount_minor"] for payout in await payouts(refunds)] == [12000]


async def test_either_key_is_accepted_during_a_rotation(harness):
    new_key, new_public = key_pair()
    keys = f"{VERIFY_KEY}, {new_public}"
    refunds = await start_refunds(harness, booking(), booking("BK-8"), verify_keys=keys)

    await harness.publish(command_for(await request_refund(harness)))
    await harness.publish(command_for(await request_refund(harness, "Cancel BK-8"), key=new_key))
    await harness.settled()

    assert len(await payouts(refunds)) == 2
