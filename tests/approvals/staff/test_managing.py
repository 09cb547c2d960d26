import asyncio
import json

from click.testing import CliRunner

from countersign_cli.main import main
from tests.support.shop import start_approvals
from tests.support.staff import Person, audited, enrolled


async def change(admin, name, **wanted):
    return await admin.call_with_token("PATCH", f"/v1/reviewers/{name}", **wanted)


async def test_a_role_changes_at_once_for_sessions_and_tokens(harness, approvals):
    ada, jo = await Person.added(approvals, "ada", "admin"), await Person.added(approvals, "Jo Li")
    await jo.sign_in()

    async def as_admin():
        return [
            (await call("GET", "/v1/reviewers")).status_code
            for call in (jo.call, jo.call_with_token)
        ]

    assert (await change(jo, "Jo Li", role="admin")).status_code == 403
    promoted = (await change(ada, "jo li", role="admin")).json()
    assert (promoted["name"], promoted["role"], promoted["enabled"]) == ("Jo Li", "admin", True)
    assert await as_admin() == [200, 200]
    await change(ada, "Jo Li", role="reviewer")
    assert await as_admin() == [403, 403]
    assert (await audited(harness, "Jo Li"))[-2:] == ["ada role_changed"] * 2


async def test_someone_enabled_again_has_their_password_but_no_old_session(harness, approvals):
    ada, jo = await Person.added(approvals, "ada", "admin"), await Person.added(approvals)
    await jo.sign_in()

    assert (await change(ada, "jo", enabled=False)).json()["disabled"]
    assert (await jo.sign_in()).status_code == 401
    for _ in range(2):
        assert (await change(ada, "jo", enabled=True)).json()["enabled"]

    assert not await jo.is_in()
    assert (await jo.sign_in()).status_code == 204
    assert (await audited(harness, "jo"))[2:-1] == ["ada disabled", "ada enabled"]


async def test_a_mistaken_change_is_refused(approvals):
    ada = await Person.added(approvals, "ada", "admin")

    for wanted in ({"role": "boss"}, {"enabled": "no"}, {"disabled": True}):
        assert (await change(ada, "rae", **wanted)).status_code == 422
    assert (await change(ada, "nobody", role="lead")).status_code == 404
    assert (await ada.call_with_token("POST", "/v1/reviewers/reset", name="ADA")).status_code == 422


async def test_no_door_removes_the_last_admin(harness):
    demo = await start_approvals(harness, demo=True)
    await demo.internal.post("/demo/login")
    ada, _ = await Person.added(demo, "ada", "admin"), await Person.added(demo, "bo", "admin")
    await change(ada, "bo", enabled=False)

    refusals = [
        await change(ada, "ada", role="lead"),
        await demo.internal.patch("/reviewers", json={"name": "ada", "role": "lead"}),
        await demo.internal.post("/reviewers/disable", json={"name": "ada"}),
    ]

    assert all("ada is the last admin" in each.json()["detail"] for each in refusals)
    assert (await change(ada, "ada", enabled=False)).status_code == 422
    await change(ada, "bo", enabled=True)
    assert (await change(ada, "ada", role="lead")).status_code == 200


async def test_two_admins_cannot_remove_each_other(harness, approvals):
    ada = await Person.added(approvals, "ada", "admin")
    bo = await Person.added(await start_approvals(harness), "bo", "admin")

    for wanted in [{"role": "lead"}, {"enabled": False}] * 4:
        answers = await asyncio.gather(change(ada, "bo", **wanted), change(bo, "ada", **wanted))

        assert sum(answer.is_success for answer in answers) == 1
        for name in ("ada", "bo"):
            restored = {"name": name, "role": "admin", "enabled": True}
            await approvals.internal.patch("/reviewers", json=restored)


async def test_the_demo_login_cannot_take_over_a_real_account(harness):
    demo = await start_approvals(harness, demo=True)
    login = Person(demo, **(await demo.internal.post("/demo/login")).json())
    await Person.added(demo, "jo")
    await login.call_with_token("POST", "/v1/reviewers", name="kit", role="lead")

    for name, status in (("jo", 403), ("kit", 200)):
        reset = await login.call_with_token("POST", "/v1/reviewers/reset", name=name)
        promoted = await change(login, name, role="admin")

        assert (reset.status_code, promoted.status_code) == (status, status)


async def test_a_reset_leaves_only_the_new_password_and_token(harness, approvals):
    ada, jo = await Person.added(approvals, "ada", "admin"), await enrolled(approvals)
    assert (await jo.call("POST", "/v1/reviewers/reset", name="ada")).status_code == 403

    renewed = (await ada.call_with_token("POST", "/v1/reviewers/reset", name="jo")).json()

    assert not await jo.is_in()
    assert (await jo.call_with_token("GET", "/v1/approvals")).status_code == 401
    assert (await jo.sign_in(code=jo.recovery_codes[0])).status_code == 401
    assert (await jo.sign_in(password=renewed["password"])).status_code == 204
    assert "ada reset" in await audited(harness, "jo")


async def test_the_command_line_manages_people(approvals):
    where = {
        "COUNTERSIGN_APPROVALS_URL": str(approvals.internal.base_url),
        "COUNTERSIGN_OPERATOR_TOKEN": "operator-token",
    }

    async def run(line):
        arguments = ["reviewers", *line.split()]
        return await asyncio.to_thread(CliRunner().invoke, main, arguments, env=where)

    for line in ("disable rae", "role rae admin", "enable rae"):
        assert (await run(line)).exit_code == 0

    rae = json.loads((await run("list --json")).stdout)
    assert (rae["role"], rae["disabled"], rae["second_factor"]) == ("admin", False, False)
    refused = await run("disable rae")
    assert refused.exit_code == 1 and "rae is the last admin" in refused.stderr
