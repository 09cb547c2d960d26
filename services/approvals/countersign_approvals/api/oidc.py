"""Signing in through the OIDC provider. What is under way is in the browser, in sealed cookies."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.proof import Proof, Secret
from countersign_approvals.api.results import accepted
from countersign_approvals.api.sessions import let_in, set_cookie
from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.settings import ApprovalsSettings
from countersign_approvals.staff import identities, lockout
from countersign_approvals.staff.identities import Identity
from countersign_approvals.staff.oidc import Flow, Provider, ProviderTrouble
from countersign_approvals.staff.second_factor import SecondFactors
from countersign_approvals.staff.vault import Vault
from countersign_approvals.unit_of_work import Store, Work
from countersign_contracts.base import Frozen, Strict
from countersign_runtime.http.problems import unauthorized

TOO_LATE = "That sign-in took too long, or began in another browser or tab. Start it again."
_SECONDS_ALLOWED = 600


class Trip(Frozen):
    """A browser's visit to the provider."""

    flow: Flow
    back_to: str
    linking: str | None = None
    """Who asked to link an identity, and gave their password for it."""


class Password(Strict):
    password: Secret


class Code(Strict):
    code: Secret


class Destination(Frozen):
    url: str


class SealedCookie:
    def __init__(self, name: str, settings: ApprovalsSettings) -> None:
        self._name, self._https = name, settings.https
        self._vault = Vault(settings.audit_key, name)

    def set(self, response: Response, value: Frozen) -> None:
        sealed = self._vault.seal(value.model_dump())
        response.set_cookie(
            self._name, sealed, _SECONDS_ALLOWED, httponly=True, samesite="lax", secure=self._https
        )

    def read(self, request: Request) -> Any:
        sealed = request.cookies.get(self._name, "")
        return self._vault.open(sealed, within_seconds=_SECONDS_ALLOWED)

    def delete(self, response: Response) -> None:
        response.delete_cookie(self._name)


class SignOn:
    def __init__(self, store: Store, factors: SecondFactors, settings: ApprovalsSettings) -> None:
        self._store, self._factors, self._settings = store, factors, settings
        self.provider = Provider(settings)
        self.trip = SealedCookie("countersign_oidc_trip", settings)
        self.vouched = SealedCookie("countersign_oidc_vouched", settings)
        """The identity of someone who has yet to give their code."""

    async def holder_of(self, identity: Identity) -> str | None:
        async with self._store.transaction() as work:
            return await identities.holder_of(work.db, identity, demo_mode=self._settings.demo)

    async def sign_in(self, identity: Identity, code: str, response: Response) -> Refusal | None:
        async with self._store.transaction() as work:
            name = await identities.holder_of(work.db, identity, demo_mode=self._settings.demo)
            if name is None:
                return Refusal(
                    Cause.ROLE_TOO_LOW,
                    f"{identity.label} is not linked to anyone who has access here. Sign in with "
                    "your password and link it on your account page, or ask an admin.",
                )
            cookie = await let_in(work, self._factors, name, code, through=identity.issuer)
            if isinstance(cookie, Refusal):
                return cookie
            await lockout.lift(work.db, name)
        set_cookie(response, cookie, https=self._settings.https)
        return None


def oidc_routes(store: Store, proof: Proof, sign_on: SignOn) -> APIRouter:
    router = APIRouter(prefix="/v1")

    @router.post("/session/code", status_code=204, tags=["console"])
    async def give_code(given: Code, request: Request, response: Response) -> None:
        """Ends a sign-in through the provider, for someone who has a second factor."""
        if not (vouched := sign_on.vouched.read(request)):
            raise unauthorized(TOO_LATE)
        if name := await sign_on.holder_of(identity := Identity(**vouched)):
            await proof.count_attempt(request, name)
        if refusal := await sign_on.sign_in(identity, given.code, response):
            raise unauthorized(refusal.detail)
        sign_on.vouched.delete(response)

    @router.post("/me/identity", tags=["account"])
    async def begin_linking(
        given: Password, me: SignedIn, request: Request, response: Response
    ) -> Destination:
        """Where to send the browser. The account that it signs in to there becomes yours here."""

        async def their_name(_work: Work, name: str) -> str:
            return name

        name = accepted(await proof.with_password(request, me.name, given.password, their_name))
        try:
            url, flow = await sign_on.provider.begin(request)
        except ProviderTrouble as trouble:
            raise HTTPException(trouble.status, trouble.message) from None
        sign_on.trip.set(response, Trip(flow=flow, back_to="/console/account", linking=name))
        return Destination(url=url)

    @router.delete("/me/identity", status_code=204, tags=["account"])
    async def unlink(me: SignedIn) -> None:
        async with store.transaction() as work:
            await identities.unlink(work, me.name)

    return router
