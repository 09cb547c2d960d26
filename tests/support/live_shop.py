"""Refunds, connected to a stand-in for a shop."""

from countersign_contracts.refunds import RefundSettled
from tests.support.full_shop import FULL_POLICY, opened
from tests.support.shop import command_for, start_refunds
from tests.support.waiting import eventually


async def start(harness, shop, **settings):
    settings = {"first_retry_seconds": 0.01, "shop_poll_seconds": 3600} | shop.settings | settings
    refunds = await start_refunds(harness, **settings)
    (await refunds.internal.put("/policy", json={"toml": FULL_POLICY})).raise_for_status()
    return refunds


async def connected(harness, shop, **settings):
    refunds = await start(harness, shop, **settings)
    assert (await sync(refunds))["done"]
    return refunds


async def sync(refunds, **how):
    since = (await refunds.internal.post("/shop/sync", params=how)).raise_for_status().json()

    async def ended():
        state = (await refunds.internal.get("/shop/sync", params=since)).raise_for_status().json()
        return state if state["done"] or state["failure"] else None

    return await eventually(ended, 30)


async def approved(harness, asked, **changes):
    approval = await opened(harness, asked)
    await harness.publish(command_for(approval, **changes))
    return approval


async def reaches(harness, approval, status):
    return await harness.event(RefundSettled, approval_id=approval.approval_id, status=status)


async def stored(harness, id):
    rows = await harness.sql("refunds", "SELECT document FROM orders WHERE id = %s", [id])
    return rows[0]["document"] if rows else None
