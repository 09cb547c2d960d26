import asyncio
from dataclasses import replace

import pyotp
import pytest

from countersign_approvals.settings import ApprovalsSettings
from countersign_contracts.topology import APPROVALS
from tests.support.shop import start_approvals
from tests.support.staff import Person, audited, code_of, enrolled

WRONG = "12345"


async def require(admin, required=True):
    return await admin.call("PUT", "/v1/sign-in-rules", second_factor_required=required)


async def test_enrolling_takes_the_password_and_a_code_and_keeps_no_secret_readable(
    harness, approvals
):
    jo = await Person.added(approvals)
    earlier = jo.elsewhere()
    await jo.sign_in(), await earlier.sign_in()

    assert (await jo.enrol(password="guess")).status_code == 403
    assert (await jo.enrol(code=WRONG)).status_code == 422
    assert (await jo.enrol(secret="A" * 8)).status_code == 422
    assert (await jo.enrol()).status_code == 200

    assert (await jo.is_in(), await earlier.is_in()) == (True, False)
    stored = str(await harness.sql(APPROVALS, "SELECT * FROM second_factors, audit_log"))
    assert len(set(jo.recovery_codes)) == 10
    for secret in (jo.secret, *jo.recovery_codes):
        assert secret not in stored and secret.replace("-", "") not in stored


async def test_a_password_alone_gives_no_session_and_nor_does_a_code(harness, approvals):
    jo = await enrolled(approvals)
    code = code_of(jo.secret, 1)

    for given, told in (
        ({}, "Enter the code"),
        ({"code": WRONG}, "not right"),
        ({"code": "٣é☃"}, "not right"),
        ({"code": code_of(jo.secret, 10)}, "not right"),
        ({"code": code, "password": "guess"}, "do not match"),
    ):
        refused = await jo.elsewhere().sign_in(**given)

        assert (refused.status_code, dict(refused.cookies)) == (401, {})
        assert told in refused.json()["detail"]
    assert len(await harness.sql(APPROVALS, "SELECT * FROM sessions")) == 1
    assert (await jo.sign_in(code=f" {code[:3]} {code[3:]}")).status_code == 204


async def test_no_code_is_taken_twice_even_by_two_replicas_at_once(harness, approvals):
    jo, replica = await Person.added(approvals), await start_approvals(harness)
    await jo.enrol(jo.call_with_token, code=(confirming := code_of(jo.secret)))
    assert "has been used" in (await jo.sign_in(code=confirming)).json()["detail"]

    for code in (code_of(jo.secret, 1), jo.recovery_codes[0].upper()):
        browsers = (jo.elsewhere(), jo.elsewhere(approvals=replica))
        answers = await asyncio.gather(*(each.sign_in(code=code) for each in browsers))

        assert sorted(answer.status_code for answer in answers) == [204, 401]
    assert "jo recovery_code_used" in await audited(harness, "jo")


async def test_guessing_codes_is_limited_and_not_for_ever(harness, approvals):
    jo = await enrolled(approvals)
    await harness.sql(APPROVALS, "UPDATE second_factors SET wrong_codes = 92")

    guesses = [(await jo.elsewhere().sign_in(code=WRONG)).status_code for _ in range(9)]

    assert guesses == [401] * 8 + [429]
    assert (await audited(harness, "jo")).count("jo wrong_code") == 8
    await harness.sql(APPROVALS, "UPDATE sign_in_attempts SET at = at - interval '16 minutes'")
    assert "Too many wrong codes" in (await jo.sign_in(code=code_of(jo.secret, 1))).text
    assert (await jo.sign_in(code=jo.recovery_codes[0])).status_code == 204
    await jo.call("POST", "/v1/me/password", current=jo.password, new="one that nobody has")
    again = await jo.sign_in(password="one that nobody has", code=code_of(jo.secret, 1))
    assert again.status_code == 204


async def test_being_asked_for_the_code_is_no_failure_and_forgives_none(approvals):
    jo = await enrolled(approvals)

    for _ in range(7):
        assert "not right" in (await jo.sign_in(code=WRONG)).text
        assert "Enter the code" in (await jo.sign_in()).text

    assert [(await jo.sign_in(code=WRONG)).status_code for _ in range(2)] == [401, 429]


async def test_changing_the_factor_takes_a_code_as_well_as_the_session_and_password(approvals):
    jo = await enrolled(approvals)
    new_phone, old_codes = replace(jo, secret=pyotp.random_base32()), jo.recovery_codes

    async def post(path, code):
        return await jo.call("POST", f"/v1/me/{path}", password=jo.password, code=code)

    for code in ("", WRONG):
        assert (await post("second-factor/off", code)).status_code == 403
        assert (await post("recovery-codes", code)).status_code == 403
        assert (await new_phone.enrol(old_code=code, token=jo.token)).status_code == 403
    codes = (await post("recovery-codes", old_codes[0])).json()["recovery_codes"]
    assert (await post("second-factor/off", old_codes[1])).status_code == 403
    assert (await new_phone.enrol(old_code=codes[0])).status_code == 200
    assert (await post("second-factor/off", code_of(jo.secret, 1))).status_code == 403
    assert (await post("second-factor/off", code_of(new_phone.secret, 1))).status_code == 204
    assert (await jo.elsewhere().sign_in()).status_code == 204


@pytest.mark.parametrize(
    ("settings", "required"),
    [
        ({}, False),
        ({"console_url": "http://localhost:8001"}, False),
        ({"console_url": "http://[::1]:8001"}, False),
        ({"console_url": "https://review.shop.test"}, True),
        ({"console_url": "http://localhost.shop.test"}, True),
        ({"environment": "production"}, True),
    ],
)
async def test_it_is_required_unless_the_console_is_private(harness, settings, required):
    ada = await Person.added(await start_approvals(harness, **settings), "ada", "admin")
    await ada.sign_in()

    assert await ada.is_in() is not required
    if not required:
        assert "This is off" in (await ada.page("/console/admin/people")).text
        assert "not required here" in (await ada.page("/console/account")).text


def test_a_console_that_listens_beyond_loopback_is_not_private():
    assert ApprovalsSettings.model_construct().console_is_private
    assert not ApprovalsSettings.model_construct(host="0.0.0.0").console_is_private


async def test_an_admin_requires_it_once_they_have_one_and_it_binds_open_sessions(
    harness, approvals
):
    ada, jo = await Person.added(approvals, "ada", "admin"), await Person.added(approvals)
    await ada.sign_in(), await jo.sign_in()
    assert "your own second factor first" in (await require(ada)).json()["detail"]
    await ada.enrol()
    assert (await require(jo)).status_code == 403

    assert (await require(ada)).status_code == 200

    assert (await ada.is_in(), await jo.is_in()) == (True, False)
    assert (await jo.call_with_token("GET", "/v1/approvals")).status_code == 200
    off = {"password": ada.password, "code": ada.recovery_codes[0]}
    assert (await ada.call("POST", "/v1/me/second-factor/off", **off)).status_code == 422
    await require(ada, False)
    jo.approvals = await start_approvals(harness, console_url="https://review.shop.test")
    assert await jo.is_in()
    assert await audited(harness, "staff") == ["ada sign_in_rules_changed"] * 2


async def test_under_the_requirement_an_admins_password_alone_opens_no_door(harness):
    provider = {"oidc_issuer": "http://127.0.0.1:1", "oidc_client_id": "a"}
    approvals = await start_approvals(
        harness, console_url="https://review.shop.test", oidc_client_secret="b", **provider
    )
    ada, jo = await Person.added(approvals, "ada", "admin"), await Person.added(approvals)
    thief = ada.elsewhere(token="")
    await thief.sign_in()
    paths = (await approvals.public.get("/openapi.json")).json()["paths"]
    doors = {(method.upper(), path) for path in paths for method in paths[path] if "/v1/" in path}
    doors -= {("POST", "/v1/me/second-factor"), ("POST", "/v1/session/code")}
    doors -= {("POST", "/v1/session"), ("DELETE", "/v1/session")}
    assert {("POST", "/v1/me/password"), ("POST", "/v1/me/identity")} < doors

    for method, path in doors:
        refused = await thief.call(method, path)

        assert "second factor is required" in refused.json()["detail"], (method, path)
    for page in ("", "/account", "/history", "/admin/people", "/audit"):
        assert "<h1>Set up a second factor" in (await thief.page(f"/console{page}")).text
    for token in ("", ada.password, jo.token):
        assert "API token" in (await thief.enrol(token=token)).json()["detail"]

    await ada.sign_in()
    assert (await ada.enrol(token=f" {ada.token}\n")).status_code == 200
    assert (await ada.is_in(), await thief.is_in()) == (True, False)


async def test_the_demos_own_accounts_need_none(harness):
    demo = await start_approvals(harness, demo=True, console_url="http://demo.shop.test")
    login = Person(demo, **(await demo.internal.post("/demo/login")).json())

    await login.sign_in()
    tour = await demo.public.get("/demo/tour", follow_redirects=True)

    assert await login.is_in()
    assert tour.status_code == 200 and "view only" in tour.text
    assert "Sign in to" in (await demo.public.get("/console/account")).text


async def test_the_demo_login_cannot_lift_the_requirement_for_real_staff(harness):
    demo = await start_approvals(harness, demo=True, console_url="http://demo.shop.test")
    login = Person(demo, **(await demo.internal.post("/demo/login")).json())
    jo = await Person.added(demo)
    await login.sign_in(), await jo.sign_in()

    assert (await require(login, False)).status_code == 403
    assert not await jo.is_in()


async def test_the_database_without_its_key_lets_no_code_in_and_says_why(harness, approvals):
    jo = await enrolled(approvals)
    jo.approvals = await start_approvals(harness, audit_key="another-key-that-is-long-enough-too")

    for code in (code_of(jo.secret, 1), jo.recovery_codes[0]):
        assert "another COUNTERSIGN_AUDIT_KEY" in (await jo.sign_in(code=code)).json()["detail"]
