from countersign_refunds.policy.policy import parse_policy
from tests.support import shop
from tests.support.shop import POLICY

LONGER = POLICY.replace("window_days = 30", "window_days = 60  # for the holidays")


async def test_a_policy_that_was_set_while_approvals_was_down_is_audited_once(harness):
    refunds = await shop.start_refunds(harness)
    for _ in range(2):
        await refunds.internal.put("/policy", json={"toml": LONGER})

    approvals = await shop.start_approvals(harness, refunds)
    await harness.settled()

    log = await approvals.public.get(
        "/v1/audit", params={"subject": "policy"}, headers=await shop.reviewer(approvals)
    )
    first, second = sorted(log.json()["items"], key=lambda entry: entry["details"]["revision"])
    assert (first["actor"], first["details"]["old_version"]) == ("cli:operator", None)
    assert second["details"] == {
        "revision": 2,
        "old_version": parse_policy(POLICY).version,
        "new_version": parse_policy(LONGER).version,
        "changes": ["returns.window_days: 30 → 60"],
    }
