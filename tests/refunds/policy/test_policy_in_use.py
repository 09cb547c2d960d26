from countersign_contracts.refunds import PolicyPublished
from countersign_contracts.topology import RETRIEVER
from countersign_refunds.policy.article import policy_article
from countersign_refunds.policy.policy import parse_policy
from countersign_retriever.app import build
from countersign_retriever.settings import RetrieverSettings
from tests.support.shop import (
    POLICY,
    booking,
    delivered,
    import_orders,
    line,
    order,
    request_refund,
    reviewer,
    say,
    start_approvals,
    start_refunds,
)


async def test_a_replay_shows_what_another_policy_would_have_changed(harness):
    late = delivered("A-1", line("Vase", "30"), days_ago=40)
    refunds = await start_refunds(harness, booking(), booking("BK-8", "100", hours=30), late)
    for text in ("Cancel BK-7", "Cancel BK-8", "Return A-1", "Please return A-1"):
        await say(harness, text)
    await import_orders(refunds, booking("BK-8", "999", hours=1))
    other = POLICY.replace("window_days = 30", "window_days = 60").replace("= 50", "= 25")

    replayed = (await refunds.internal.post("/policy/replay", json={"toml": other})).json()

    changes = [(c["order_id"], c["was_minor"], c["would_be_minor"]) for c in replayed["changes"]]
    assert changes == [("BK-8", 5000, 2500), ("A-1", 0, 3000)]
    assert replayed["cost_minor"] == {"USD": 500}
    assert (await refunds.internal.get("/policy")).json()["toml"] == POLICY
    same = (await refunds.internal.post("/policy/replay", json={"toml": POLICY})).json()
    assert (same["requests"], same["changes"]) == (4, [])


def test_the_article_states_the_policys_figures_and_not_its_approval_limits():
    article = policy_article(parse_policy(POLICY))

    for fact in ("30 days", "48 hours or more", "50% refund", "Less than 24", "gift card"):
        assert fact in article
    assert "500" not in article


async def test_the_indexed_article_follows_the_policy_and_outlives_imports(harness):
    retriever = await harness.start(RETRIEVER, RetrieverSettings, build)

    async def indexed():
        await harness.settled()
        return {row["id"]: row["body"] for row in await harness.sql(RETRIEVER, "TABLE articles")}

    refunds = await start_refunds(harness)
    first = (await harness.events(PolicyPublished))[-1:]
    await refunds.internal.put("/policy", json={"toml": POLICY.replace("= 30", "= 45")})
    await harness.settled()
    for stale in first:
        await harness.publish(stale)
    own = {"articles": [{"id": "own", "title": "Own", "body": "Text."}], "replace": True}
    (await retriever.internal.post("/articles/import", json=own)).raise_for_status()
    assert "45 days" in (await indexed())["countersign-refund-policy"]

    await refunds.stop()
    await start_refunds(harness, index_policy_article=False)

    assert list(await indexed()) == ["own"]


async def test_the_reviewer_sees_what_has_changed_since_the_request(harness):
    stool = order("P-5", "pending", line("Stool", "45"))
    refunds = await start_refunds(harness, stool)
    approvals = await start_approvals(harness, refunds)
    url = f"/v1/approvals/{(await request_refund(harness, 'Cancel P-5')).approval_id}"
    await harness.settled()
    rae = await reviewer(approvals)
    assert (await approvals.public.get(url, headers=rae)).json()["order_changes"] == []

    await import_orders(refunds, stool | {"status": "shipped", "refunded": "5"})

    assert (await approvals.public.get(url, headers=rae)).json()["order_changes"] == [
        "Status: was pending, now shipped",
        "Refunded elsewhere: was $0.00, now $5.00",
    ]
