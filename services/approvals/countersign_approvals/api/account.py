"""What each person does to their own sign-in. Each step asks for their password again."""

from functools import partial

from fastapi import APIRouter, HTTPException, Request
from pydantic import Field

from countersign_approvals.api.access import COOKIE, Arriving, SignedIn
from countersign_approvals.api.proof import Proof, Secret
from countersign_approvals.api.results import accepted
from countersign_approvals.refusals import Refusal
from countersign_approvals.staff import passwords, reviewers, sessions
from countersign_approvals.staff.second_factor import RecoveryCodes, SecondFactors
from countersign_approvals.unit_of_work import Work
from countersign_contracts.base import Strict, Text
from countersign_runtime.http.internal import Bearer


class PasswordChange(Strict):
    current: Secret
    new: Text


class PasswordAndCode(Strict):
    password: Secret
    code: Secret


class Enrolment(PasswordAndCode):
    secret: str = Field(pattern=r"^[A-Z2-7]{32}$", description="160 random bits, in base32.")
    token: Secret = Field("", description="Your API token, for a first factor that is required.")
    old_code: Secret = Field("", description="From the factor that this one replaces.")


def account_routes(proof: Proof, factors: SecondFactors) -> APIRouter:
    router = APIRouter(prefix="/v1/me", tags=["account"])

    @router.post("/password", status_code=204)
    async def change_password(given: PasswordChange, me: SignedIn, request: Request) -> None:
        """Ends your other sessions."""
        if objection := passwords.objection_to(given.new, given.current):
            raise HTTPException(422, objection)

        async def change(work: Work, name: str) -> None:
            await reviewers.change_password(work, name, given.new)
            await sessions.end_all(work.db, name, but=request.cookies.get(COOKIE, ""))

        accepted(await proof.with_password(request, me.name, given.current, change))

    @router.post("/second-factor")
    async def set_up_second_factor(
        given: Enrolment, me: Arriving, request: Request, bearer: Bearer
    ) -> RecoveryCodes:
        """Ends your other sessions, which a password alone may have begun."""

        async def enrol(work: Work, name: str) -> RecoveryCodes | Refusal:
            token = bearer.credentials if bearer else given.token.strip()
            holder = await reviewers.with_token(work.db, token, demo_mode=me.demo)
            codes = await factors.enrol(
                work,
                name,
                secret=given.secret,
                code=given.code,
                old_code=given.old_code,
                showed_token=holder is not None and holder.name == name,
            )
            if not isinstance(codes, Refusal):
                await sessions.end_all(work.db, name, but=request.cookies.get(COOKIE, ""))
            return codes

        return accepted(await proof.with_password(request, me.name, given.password, enrol))

    @router.post("/second-factor/off", status_code=204)
    async def turn_off_second_factor(
        given: PasswordAndCode, me: SignedIn, request: Request
    ) -> None:
        turn_off = partial(factors.turn_off, code=given.code)
        accepted(await proof.with_password(request, me.name, given.password, turn_off))

    @router.post("/recovery-codes")
    async def renew_recovery_codes(
        given: PasswordAndCode, me: SignedIn, request: Request
    ) -> RecoveryCodes:
        """The old ones stop working."""
        renew = partial(factors.renew_recovery_codes, code=given.code)
        return accepted(await proof.with_password(request, me.name, given.password, renew))

    return router
