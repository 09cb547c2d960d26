import asyncio

from fastapi import APIRouter, Request, Response
from pydantic import Field

from countersign_approvals.api.access import COOKIE, Present
from countersign_approvals.staff import sessions
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Strict, Text
from countersign_runtime.http.problems import unauthorized
from countersign_runtime.http.throttle import address_of, too_many


class SignIn(Strict):
    name: Text = Field(max_length=64)
    password: Text = Field(max_length=200)


def session_routes(store: Store, *, demo_mode: bool, https: bool) -> APIRouter:
    router = APIRouter(prefix="/v1/session", tags=["console"])
    hashing = asyncio.Semaphore(2)  # each check takes 64 MB

    @router.post("", status_code=204)
    async def sign_in(given: SignIn, request: Request, response: Response) -> None:
        """Takes JSON only, which another site's form cannot send."""
        async with store.transaction() as work:
            wait = await sessions.count_attempt(work.db, given.name.strip(), address_of(request))
            found = await sessions.password_hash_of(
                work.db, given.name.strip(), demo_mode=demo_mode
            )
        if wait:
            raise too_many("Too many failed sign-ins", wait.total_seconds())
        name, password_hash = found or ("", None)
        async with hashing:
            if not await sessions.matches(password_hash, given.password):
                raise unauthorized("That name and password do not match.")
        async with store.transaction() as work:
            set_cookie(response, await sessions.start(work.db, name), https=https)
            await work.record(name, "reviewer.signed_in", name)

    @router.delete("", status_code=204)
    async def sign_out(_: Present, request: Request, response: Response) -> None:
        async with store.transaction() as work:
            await sessions.end(work.db, request.cookies.get(COOKIE, ""))
        response.delete_cookie(COOKIE)

    return router


def set_cookie(response: Response, cookie: str, *, https: bool) -> None:
    seconds = int(sessions.LIFETIME.total_seconds())
    response.set_cookie(COOKIE, cookie, seconds, httponly=True, samesite="lax", secure=https)
