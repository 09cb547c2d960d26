"""What needs no provider. tests/browser/test_single_sign_on.py has a real one."""

import pytest

from countersign_approvals.console.oidc import console_page
from countersign_cli.stack.ports import free_port
from tests.support.shop import start_approvals
from tests.support.staff import Person

CLIENT = {"oidc_client_id": "countersign", "oidc_client_secret": "its-key"}


def test_a_sign_in_returns_only_to_the_console():
    for elsewhere in (
        "https://other.test/console",
        "//other.test/console",
        "/\\other.test",
        "javascript:alert(1)",
        "/console@other.test",
        "/console/oidc/start",
        "/console/" + "x" * 4000,
    ):
        assert console_page(elsewhere) == "/console"
    assert console_page("/console/history?q=a%20b#top") == "/console/history?q=a%20b#top"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"oidc_issuer": "https://id.shop.test"}, "are all needed"),
        (CLIENT, "are all needed"),
        (CLIENT | {"oidc_issuer": "http://id.shop.test"}, "must be an https://"),
        (CLIENT | {"oidc_issuer": "id.shop.test"}, "must be an https://"),
    ],
)
async def test_unfit_settings_are_refused(harness, settings, cause):
    with pytest.raises(ValueError, match=cause):
        await start_approvals(harness, **settings)


async def test_a_provider_that_is_down_leaves_the_password_working(harness):
    down = f"http://127.0.0.1:{free_port()}"
    approvals = await start_approvals(harness, oidc_issuer=down, **CLIENT)
    jo = await Person.added(approvals)

    page = await jo.page("/console/oidc/start?back_to=/console/audit")

    assert page.status_code == 503
    assert "Use your password" in page.text and 'href="/console/audit"' in page.text
    assert "Start it again" in (await jo.page("/console/oidc/callback?code=a&state=b")).text
    assert (await jo.call("POST", "/v1/session/code", code="123456")).status_code == 401
    assert (await jo.sign_in()).status_code == 204
    assert (await jo.call("POST", "/v1/me/identity", password="guess")).status_code == 403
    assert (await jo.call("POST", "/v1/me/identity", password=jo.password)).status_code == 503
