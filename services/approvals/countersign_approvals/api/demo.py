"""Routes that exist only in demo mode."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import UUID

from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import RedirectResponse

from countersign_approvals.api.access import Access
from countersign_approvals.api.results import accepted, known_id
from countersign_approvals.api.sessions import set_cookie
from countersign_approvals.approvals import decisions
from countersign_approvals.approvals.approval import Approval
from countersign_approvals.approvals.decision import Decision
from countersign_approvals.payouts import tracking
from countersign_approvals.payouts.tracking import Payout, Sent
from countersign_approvals.signing import Signer
from countersign_approvals.staff import reviewers, sessions
from countersign_approvals.staff.reviewers import DEMO_TOUR, DEMO_VISITOR, Reviewer
from countersign_approvals.staff.tour import DEMO_DOMAIN, TOUR_COOKIE
from countersign_approvals.unit_of_work import Store, Work
from countersign_contracts.refunds import Role
from countersign_runtime.http.internal import Bearer, Peer


def add_demo(app: FastAPI, store: Store, signer: Signer, gateway: Peer, *, https: bool) -> None:
    router = APIRouter(prefix="/demo", tags=["demo"])
    access: Access = app.state.access

    @router.get("/tour", response_class=RedirectResponse)
    async def start_tour(request: Request, conversation: UUID | None = None) -> RedirectResponse:
        """Opens the console on what one conversation led to, unless someone is signed in."""
        response = RedirectResponse("/console", 303)
        response.set_cookie(TOUR_COOKIE, str(conversation or ""), httponly=True, secure=https)
        if await access.any_session(request) is None:
            async with store.transaction() as work:
                await reviewers.demo_persona(work.db, DEMO_TOUR, Role.REVIEWER)
                set_cookie(response, await sessions.start(work.db, DEMO_TOUR), https=https)
        return response

    @asynccontextmanager
    async def as_visitor(
        id: str, request: Request, bearer: Bearer
    ) -> AsyncIterator[tuple[Work, UUID, Reviewer]]:
        """Lets a visitor act on their own request, with their customer token."""
        email = bearer and await gateway.ask("/token-holder", {"token": bearer.credentials})
        if not email or not email.endswith(DEMO_DOMAIN):
            raise access.failures.refuse(request, "Send a demo customer's token.")
        async with store.transaction() as work:
            approval = await decisions.find(work.db, known_id(id))
            theirs = isinstance(approval, Approval) and approval.customer_email == email
            visitor = accepted(await reviewers.demo_persona(work.db, DEMO_VISITOR, Role.LEAD))
            yield work, known_id(id) if theirs else UUID(int=0), visitor

    @router.post("/approvals/{id}/decision")
    async def play_the_reviewer(
        id: str, decision: Decision, request: Request, bearer: Bearer
    ) -> Approval:
        if decision.lines:
            raise HTTPException(422, "A visitor decides the whole request.")
        async with as_visitor(id, request, bearer) as (work, own, visitor):
            return accepted(await decisions.decide(work, signer, own, visitor, decision))

    @router.post("/payouts/{id}/sent")
    async def play_the_shop(id: str, request: Request, bearer: Bearer) -> Payout:
        async with as_visitor(id, request, bearer) as (work, own, visitor):
            return accepted(await tracking.mark_sent(work, own, Sent(), by=visitor.name))

    @router.post("/approvals/{id}/received")
    async def play_the_warehouse(id: str, request: Request, bearer: Bearer) -> Payout:
        async with as_visitor(id, request, bearer) as (work, own, visitor):
            return accepted(await tracking.mark_received(work, own, (), by=visitor.name))

    app.include_router(router)
    # Without credentials, so another origin can send a token but never the console's cookie.
    app.add_middleware(
        CORSMiddleware, allow_origins=["*"], allow_methods=["POST"], allow_headers=["Authorization"]
    )
