from countersign_contracts.topology import APPROVALS
from tests.retriever.helpers import DELIVERY, search
from tests.support.shop import bearer


async def test_every_replica_sees_an_admins_change_at_once(harness, start):
    first = await start(DELIVERY, second_opinion=False)
    second = await start(second_opinion=False)
    assert await search(second, "presents") == ["delivery"]

    async def change(verb, **fields):
        answer = await first.internal.post(
            f"/staff-articles/{verb}",
            json={"by": "ana", **fields},
            headers=bearer(f"{APPROVALS}-token"),
        )
        return answer.raise_for_status().json()["article"]

    new = await change("save", title="Gift wrapping", body="We wrap presents.")
    assert await search(second, "presents") == [new["id"], "delivery"]

    await change("delete", id=new["id"], based_on=new["version"])
    assert await search(second, "presents") == ["delivery"]
