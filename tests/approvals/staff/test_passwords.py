import unicodedata

from tests.support.staff import Person, audited

NEW = "crème brûlée at noon "


async def change(person, **given):
    given = {"current": person.password, "new": NEW} | given
    return await person.call("POST", "/v1/me/password", **given)


async def test_a_new_password_ends_the_old_one_and_every_other_session(harness, approvals):
    jo = await Person.added(approvals)
    other = jo.elsewhere()
    await jo.sign_in(), await other.sign_in()

    assert (await change(jo)).status_code == 204

    assert (await jo.is_in(), await other.is_in()) == (True, False)
    assert (await other.sign_in()).status_code == 401
    assert (await other.sign_in(password=unicodedata.normalize("NFD", NEW))).status_code == 204
    assert (await jo.call_with_token("GET", "/v1/approvals")).status_code == 200
    assert "jo password_changed" in await audited(harness, "jo")


async def test_an_unfit_password_is_refused_with_the_reason(approvals):
    jo = await Person.added(approvals)
    await jo.sign_in()

    for new, reason in (
        ("x" * 11, "12 to 200 characters"),
        (" " * 12, "12 to 200 characters"),
        ("x" * 201, "12 to 200 characters"),
        (jo.password, "same as the current"),
    ):
        refused = await change(jo, new=new)

        assert refused.status_code == 422 and reason in refused.json()["detail"]
    assert (await change(jo, again=NEW)).status_code == 422
    assert (await jo.sign_in()).status_code == 204


async def test_guessing_the_current_password_locks_the_name_until_a_reset(approvals):
    jo, ada = await Person.added(approvals), await Person.added(approvals, "ada", "admin")
    await jo.sign_in()

    guesses = [(await change(jo, current="guess")).status_code for _ in range(9)]

    assert guesses == [403] * 8 + [429]
    assert (await jo.sign_in()).status_code == 429
    everyone = (await ada.call_with_token("GET", "/v1/reviewers")).json()
    assert [each["name"] for each in everyone if each["locked_out"]] == ["jo"]
    renewed = (await ada.call_with_token("POST", "/v1/reviewers/reset", name="jo")).json()
    assert (await jo.sign_in(password=renewed["password"])).status_code == 204
