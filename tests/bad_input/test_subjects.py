from countersign_contracts.topology import APPROVALS, CHANNELS, REFUNDS
from tests.support import eventually, shop
from tests.support.all_services import start_all

JUNK = [b"", b"\xff\x00", b"null", b"[" * 100_000, b'{"id": "\\ud800"}', b"x" * 900_000]


async def test_junk_on_any_subject_is_set_aside_and_a_refund_still_goes_through(harness):
    running = await start_all(harness, shop.booking())
    refunds, approvals = running[REFUNDS], running[APPROVALS]

    for channel in CHANNELS:
        for junk in JUNK:
            await harness.publish_raw(channel.subject, junk, {"traceparent": "nonsense"})
    await harness.settled()

    for service in running:
        consumed = sum(service in channel.consumers for channel in CHANNELS)
        assert len(await harness.dead_letters(service)) == consumed * len(JUNK)
    request = await shop.request_refund(harness)
    await harness.settled()
    url = f"/v1/approvals/{request.approval_id}/decision"
    await approvals.public.post(
        url, json={"action": "approve"}, headers=await shop.reviewer(approvals)
    )
    await eventually(lambda: shop.payouts(refunds))
