from countersign_contracts.topology import APPROVALS
from tests.support.shop import as_customer, bearer, reviewer, start_approvals


async def status(approvals, headers):
    return (await approvals.public.get("/v1/approvals", headers=headers)).status_code


async def test_no_credential_is_stored_as_it_was_given(harness, approvals):
    added = (
        await approvals.internal.post("/reviewers", json={"name": "jo", "role": "lead"})
    ).json()

    stored = str(await harness.sql(APPROVALS, "SELECT * FROM reviewers, audit_log"))

    assert "$argon2id$" in stored
    assert added["password"] not in stored and added["token"] not in stored


async def test_only_a_current_reviewer_token_is_let_in(approvals):
    jo = await reviewer(approvals, "jo")
    assert await status(approvals, jo) == 200

    await approvals.internal.post("/reviewers/disable", json={"name": "jo"})

    for headers in (jo, as_customer(), bearer("operator-token"), {"Authorization": ""}):
        assert await status(approvals, headers) == 401
    renewed = (await approvals.internal.post("/reviewers/reset", json={"name": "jo"})).json()
    assert await status(approvals, bearer(renewed["token"])) == 200
    assert await status(approvals, jo) == 401


async def test_a_name_cannot_be_mistaken_for_another(approvals):
    for name, code in (("RAE", 409), ("service:refunds", 422), ("demo-visitor", 422), (" ", 422)):
        added = await approvals.internal.post("/reviewers", json={"name": name, "role": "lead"})

        assert added.status_code == code


async def test_only_the_operator_adds_reviewers(approvals):
    person, gateway = {"name": "jo", "role": "admin"}, bearer("gateway-token")

    added = await approvals.internal.post("/reviewers", json=person, headers=gateway)

    assert added.status_code == 401


async def test_the_demo_login_exists_only_in_demo_mode(harness, approvals):
    demo = await start_approvals(harness, demo=True)
    login = bearer((await demo.internal.post("/demo/login")).json()["token"])

    assert (await status(demo, login), await status(approvals, login)) == (200, 401)
    assert (await approvals.internal.post("/demo/login")).status_code == 404
