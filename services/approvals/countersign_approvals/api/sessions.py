from fastapi import APIRouter, Request, Response
from pydantic import Field

from countersign_approvals.api.access import COOKIE, Arriving
from countersign_approvals.api.proof import WRONG_PASSWORD, Proof, Secret
from countersign_approvals.refusals import Refusal
from countersign_approvals.staff import sessions
from countersign_approvals.staff.second_factor import SecondFactors
from countersign_approvals.unit_of_work import Store, Work
from countersign_contracts.base import Strict, Text
from countersign_runtime.http.problems import unauthorized


class SignIn(Strict):
    name: Text = Field(max_length=64)
    password: Secret
    code: Secret = Field("", description="From an authenticator app, or a recovery code.")


def session_routes(store: Store, proof: Proof, factors: SecondFactors, *, https: bool) -> APIRouter:
    router = APIRouter(prefix="/v1/session", tags=["console"])

    @router.post("", status_code=204)
    async def sign_in(given: SignIn, request: Request, response: Response) -> None:
        """Takes JSON only, which another site's form cannot send."""

        async def with_code(work: Work, name: str) -> str | Refusal:
            return await let_in(work, factors, name, given.code)

        cookie = await proof.with_password(request, given.name.strip(), given.password, with_code)
        if cookie is WRONG_PASSWORD:
            raise unauthorized("That name and password do not match.")
        if isinstance(cookie, Refusal):
            raise unauthorized(cookie.detail)
        set_cookie(response, cookie, https=https)

    @router.delete("", status_code=204)
    async def sign_out(_: Arriving, request: Request, response: Response) -> None:
        async with store.transaction() as work:
            await sessions.end(work.db, request.cookies.get(COOKIE, ""))
        response.delete_cookie(COOKIE)

    return router


async def let_in(
    work: Work, factors: SecondFactors, name: str, code: str, **details: str
) -> str | Refusal:
    """A session's cookie, for someone whose password or provider has vouched for them."""
    if refusal := await factors.check(work, name, code):
        return refusal
    await work.record(name, "reviewer.signed_in", name, **details)
    return await sessions.start(work.db, name)


def set_cookie(response: Response, cookie: str, *, https: bool) -> None:
    seconds = int(sessions.LIFETIME.total_seconds())
    response.set_cookie(COOKIE, cookie, seconds, httponly=True, samesite="lax", secure=https)
