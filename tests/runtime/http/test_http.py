import pytest
from fastapi import Request

from countersign_contracts.topology import GATEWAY
from countersign_runtime.failures import NotYet
from countersign_runtime.service import PUBLIC_BODY_LIMIT, Service
from countersign_runtime.settings import ServiceSettings


class PublicSettings(ServiceSettings):
    port: int


def build(settings):
    service = Service(GATEWAY, settings)
    app = service.public_app("Test", settings.port)

    @app.post("/size")
    async def size(request: Request):
        return len(await request.body())

    @app.get("/outage")
    async def outage():
        raise NotYet("a private host is down")

    @app.get("/fault")
    async def fault():
        raise RuntimeError("a private detail")

    return service


@pytest.fixture
async def running(harness):
    return await harness.start(GATEWAY, PublicSettings, build)


async def in_chunks(body):
    for start in range(0, len(body), 1000):
        yield body[start : start + 1000]


@pytest.mark.parametrize("sent", [bytes, in_chunks])
async def test_a_body_is_taken_up_to_the_limit_and_refused_beyond_it(running, sent):
    at_limit, over, far_over = [
        await running.public.post("/size", content=sent(b"x" * size))
        for size in (PUBLIC_BODY_LIMIT, PUBLIC_BODY_LIMIT + 1, 1_000_000)
    ]

    assert at_limit.json() == PUBLIC_BODY_LIMIT
    assert (over.status_code, far_over.status_code) == (413, 413)
    assert over.json()["detail"] == "The request body is over the limit of 64 KB."


async def test_errors_are_problem_documents_that_keep_internals_private(running):
    for path, status in (("/missing", 404), ("/outage", 503), ("/fault", 500)):
        response = await running.public.get(path)

        assert (response.status_code, response.json()["status"]) == (status, status)
        assert response.headers["content-type"] == "application/problem+json"
        assert "private" not in response.text


async def test_an_operator_s_route_takes_no_other_caller_s_token(running):
    async def status(authorization):
        headers = {"Authorization": authorization}
        return (await running.internal.get("/dead-letters", headers=headers)).status_code

    assert await status("Bearer operator-token") == 200
    assert [await status(other) for other in ("", "Bearer", "Bearer shop-token")] == [401] * 3
    assert (await running.public.get("/dead-letters")).status_code == 404
