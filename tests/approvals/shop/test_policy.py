import asyncio
import re
from html import unescape

from countersign_contracts.base import Strict
from countersign_contracts.refunds import PolicyPublished
from countersign_contracts.topology import APPROVALS, GATEWAY
from countersign_refunds.api import staff_policy
from countersign_refunds.policy import sections
from countersign_refunds.policy.differences import differences
from countersign_refunds.policy.policy import Policy, parse_policy
from countersign_runtime.http.pages import templates_of
from tests.support import shop
from tests.support.shop import POLICY, delivered, line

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


async def test_a_check_names_each_mistake_and_a_wrong_policy_cannot_be_saved(with_refunds):
    api = with_refunds.api
    wrong = POLICY.replace("New_York", "NewYork").replace("percent = 100", "percent = 110")

    checked = (await api.post("/v1/policy/check", json={"toml": wrong})).json()
    saved = await api.put("/v1/policy", json={"toml": wrong, "based_on": 1})
    unbased = await api.put("/v1/policy", json={"toml": LONGER})

    keys = [mistake.split(":")[0] for mistake in checked["mistakes"]]
    assert (keys, checked["replay"]) == (["time_zone", "bookings.tiers[1].percent"], None)
    assert (saved.status_code, unbased.status_code) == (422, 422)
    assert "did you mean America/New_York" in saved.json()["detail"]
    assert (await api.get("/v1/policy")).json()["toml"] == POLICY


async def test_a_check_costs_the_newest_requests_by_currency(harness, with_refunds, monkeypatch):
    prices = {"A-1": ("7", "USD"), "A-2": ("30", "USD"), "A-3": ("900", "JPY")}
    for id, (price, currency) in prices.items():
        late = delivered(id, line("Vase", price), days_ago=40, currency=currency)
        await shop.import_orders(with_refunds.refunds, late)
        await shop.say(harness, f"Return {id}")

    async def replay():
        checked = await with_refunds.api.post("/v1/policy/check", json={"toml": LONGER})
        return checked.json()["replay"]

    whole = await replay()
    monkeypatch.setattr(staff_policy, "MOST_REPLAYED", 2)
    bounded = await replay()

    assert (whole["cost"], whole["since"]) == (["$37.00 more", "¥900 more"], None)
    assert bounded["cost_minor"] == {"USD": 3000, "JPY": 900}
    assert [change["order_id"] for change in bounded["changes"]] == ["A-3", "A-2"]
    assert bounded["requests"] == 2 and bounded["since"]


async def test_a_check_costs_only_what_this_edit_changes(harness, with_refunds):
    api = with_refunds.api
    await shop.import_orders(
        with_refunds.refunds, delivered("A-1", line("Vase", "30"), days_ago=40)
    )
    await shop.say(harness, "Return A-1")
    await api.put("/v1/policy", json={"toml": LONGER, "based_on": 1})

    async def cost(toml):
        replay = (await api.post("/v1/policy/check", json={"toml": toml})).json()["replay"]
        return replay["changed"], replay["cost"]

    assert await cost(f"# Only a comment differs.\n{LONGER}") == (0, [])
    assert await cost(POLICY) == (1, ["$30.00 less"])
    from_the_command = await with_refunds.refunds.internal.post(
        "/policy/replay", json={"toml": LONGER}
    )
    assert from_the_command.json()["cost_minor"] == {"USD": 3000}


async def test_a_check_counts_what_a_person_would_decide_apart_from_the_cost(harness, with_refunds):
    await shop.import_orders(with_refunds.refunds, delivered("A-1", line("Vase", "30"), days_ago=3))
    await shop.say(harness, "Return A-1")

    checked = await with_refunds.api.post("/v1/policy/check", json={"toml": 'time_zone = "UTC"'})

    replay = checked.json()["replay"]
    assert (replay["changed"], replay["cost"], replay["for_a_person"]) == (1, [], 1)


async def test_of_two_edits_of_one_revision_one_is_saved_audited_and_published(
    harness, with_refunds
):
    api, texts = with_refunds.api, [LONGER, f"# Only a comment differs.\n{LONGER}"]

    answers = await asyncio.gather(
        *(api.put("/v1/policy", json={"toml": t, "based_on": 1, "note": "Xmas"}) for t in texts)
    )

    statuses = [answer.status_code for answer in answers]
    assert sorted(statuses) == [200, 409]
    assert "ana has changed the policy" in answers[statuses.index(409)].json()["detail"]
    newest, first = (await api.get("/v1/policy/revisions")).json()["items"]
    assert (newest["toml"], newest["set_by"]) == (texts[statuses.index(200)], "ana")
    assert first["toml"] == POLICY
    entries = [(entry["actor"], entry["reason"]) for entry in await with_refunds.audited("policy")]
    assert entries == [("cli:operator", ""), ("ana", "Xmas")]
    assert "60 days" in (await harness.events(PolicyPublished))[-1].body


async def test_only_admins_and_only_approvals_reach_the_shops_routes(with_refunds):
    api, refunds = with_refunds.api, with_refunds.refunds.internal
    lead = await shop.reviewer(with_refunds.approvals, "lea", "lead")
    paths = (await api.get("/openapi.json")).json()["paths"]
    ours = [
        (method, path)
        for path, operations in paths.items()
        for method, operation in operations.items()
        if {"policy", "articles", "uploads"} & {*operation.get("tags", ())}
    ]
    edit = {"toml": LONGER, "based_on": 1, "by": "ana"}

    assert len(ours) == 13
    assert {(await api.request(*route, headers=lead)).status_code for route in ours} == {403}
    for caller, method, path in (
        (GATEWAY, "POST", "/staff-policy/save"),
        (GATEWAY, "POST", "/staff-uploads/orders"),
        (APPROVALS, "PUT", "/policy"),
        (APPROVALS, "POST", "/orders"),
    ):
        token = shop.bearer(f"{caller}-token")
        assert (await refunds.request(method, path, json=edit, headers=token)).status_code == 401


def test_differences_give_money_as_money_and_a_dropped_keys_default():
    old = parse_policy(POLICY.replace("[returns]", "[returns]\ntransit_days = 3"))
    new = parse_policy(POLICY.replace('"500.00"', '"50", JPY = 900').replace("= 50 ", "= 25 "))

    assert list(map(str, differences(old, new))) == [
        "bookings.tiers[2].percent: 50 → 25",
        "returns.transit_days: 3 → 7",
        "approval.lead_above.USD: $500.00 → $50.00",
        "approval.lead_above.JPY: not set → ¥900",
    ]


def test_declining_every_booking_differs_from_leaving_them_to_a_person():
    bare = 'time_zone = "UTC"'
    old, new = parse_policy(bare), parse_policy(f"{bare}\n[bookings]\ntiers = []")

    assert list(map(str, differences(old, new))) == ["bookings.tiers: not set → []"]


def test_the_starting_policy_is_valid_with_all_its_examples_in_use():
    in_full = re.sub(r"(?m)^# (?=\[|\w+ = )", "", staff_policy.STARTER)

    assert parse_policy(staff_policy.STARTER).claims is None
    assert parse_policy(in_full).claims.window_days == 60


def test_the_consoles_reference_has_every_key():
    page = templates_of("countersign_approvals").get_template("admin/policy_keys.html").render()
    models = [m for m in Strict.__subclasses__() if m.__module__ == sections.__name__]
    keys = {key for model in (Policy, *models) for key in model.model_fields}

    assert keys - set(re.findall(r"\w+", unescape(page))) == set()
