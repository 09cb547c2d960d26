import asyncio
import json

from countersign_contracts.topology import REFUNDS
from countersign_refunds.api.orders import PUSH_LIMIT
from tests.support.shop import bearer, import_orders, line, order, start_refunds

SHOP_TOKEN = "a-shop-token-of-at-least-32-characters"


def mug(id="A-1", status="pending", **fields):
    return order(id, status, line("Mug", "9.00"), **fields)


async def push(refunds, body, token=SHOP_TOKEN):
    content = body if isinstance(body, str) else json.dumps(body, indent=2)
    return await refunds.internal.post("/v1/orders", content=content, headers=bearer(token))


async def stored(harness, field="status"):
    rows = await harness.sql(REFUNDS, "SELECT id, document FROM orders")
    return {row["id"]: row["document"].get(field) for row in rows}


async def test_the_shop_pushes_one_order_an_array_or_lines_with_its_own_token(harness):
    refunds = await start_refunds(harness, shop_token=SHOP_TOKEN)

    assert (await push(refunds, mug("X"), token="operator-token")).status_code == 401
    assert (await push(refunds, mug("A"))).json() == {"orders": 1, "changed": 1}
    assert (await push(refunds, [mug("A"), mug("B")])).json() == {"orders": 2, "changed": 1}
    await push(refunds, f"{json.dumps(mug('C'))}\n{json.dumps(mug('D', placed_at='2027-01-05'))}")

    placed = await stored(harness, "placed_at")
    assert placed == dict.fromkeys("ABC") | {"D": "2027-01-05T12:00:00-05:00"}


async def test_a_push_without_a_currency_takes_the_policys_and_never_the_other_orders(harness):
    refunds = await start_refunds(harness, shop_token=SHOP_TOKEN)
    await push(refunds, mug("A"))
    unnamed = mug("B") | {"currency": None}

    refused = await push(refunds, unnamed)
    assert (refused.status_code, "`currency`" in refused.json()["detail"]) == (422, True)

    toml = (await refunds.internal.get("/policy")).json()["toml"]
    await refunds.internal.put("/policy", json={"toml": f'currency = "EUR"\n{toml}'})
    await push(refunds, unnamed)
    assert (await refunds.internal.get("/policy")).json()["currency"] == "EUR"
    assert await stored(harness, "currency") == {"A": "USD", "B": "EUR"}


async def test_a_bad_empty_or_oversized_push_stores_nothing(harness):
    refunds = await start_refunds(harness, shop_token=SHOP_TOKEN)

    bad = await push(refunds, [mug("A"), mug("B", "lost")])

    assert (bad.status_code, "status" in bad.json()["detail"]) == (422, True)
    assert (await push(refunds, "")).status_code == 422
    assert (await push(refunds, json.dumps(mug()) + " " * PUSH_LIMIT)).status_code == 413
    assert await stored(harness) == {}


async def test_a_stale_push_changes_nothing_even_after_an_undated_import(harness):
    refunds = await start_refunds(harness, shop_token=SHOP_TOKEN)
    await push(refunds, mug(status="shipped", updated_at="2027-01-05T10:00:00Z"))
    await import_orders(refunds, mug(status="delivered"))

    stale = await push(refunds, mug(updated_at="2027-01-05T11:00:00+02:00"))
    assert (stale.json()["changed"], await stored(harness)) == (0, {"A-1": "delivered"})

    await push(refunds, mug(status="cancelled", updated_at="2027-01-05T10:00:01Z"))
    assert await stored(harness) == {"A-1": "cancelled"}


async def test_two_replicas_importing_the_same_orders_at_once_leave_one_whole_import(harness):
    first, second = await start_refunds(harness), await start_refunds(harness)
    ids = [f"A-{number}" for number in range(1500)]

    # Either may come first, so neither is a step back from the other.
    answers = await asyncio.gather(
        import_orders(first, *(mug(id, tracking_number="1Z1") for id in ids)),
        import_orders(second, *(mug(id, tracking_number="1Z2") for id in reversed(ids))),
    )

    assert [answer.json() for answer in answers] == [{"orders": 1500, "changed": 1500}] * 2
    assert len(set((await stored(harness, "tracking_number")).values())) == 1
