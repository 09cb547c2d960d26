"""Who is calling: a reviewer's token, or the console's cookie."""

import hmac
from dataclasses import replace
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from countersign_approvals.staff import reviewers, sessions
from countersign_approvals.staff.reviewers import DEMO_TOUR, Reviewer
from countersign_approvals.staff.sessions import Session
from countersign_approvals.staff.tour import TOUR_COOKIE, Tour
from countersign_approvals.unit_of_work import Store
from countersign_contracts.refunds import Role
from countersign_runtime.http.internal import Bearer
from countersign_runtime.http.problems import unauthorized
from countersign_runtime.http.throttle import FailedTokens

COOKIE = "countersign_session"


class Access:
    def __init__(self, store: Store, *, demo_mode: bool) -> None:
        self._store, self.demo_mode = store, demo_mode
        self.failures = FailedTokens()

    async def session(self, request: Request) -> Session | None:
        if not (cookie := request.cookies.get(COOKIE)):
            return None
        async with self._store.reading() as db:
            session = await sessions.find(db, cookie, demo_mode=self.demo_mode)
        if session and session.reviewer.name == DEMO_TOUR:
            return replace(session, tour=Tour.of(request.cookies.get(TOUR_COOKIE, "")))
        return session

    async def reviewer(self, request: Request, bearer: Bearer) -> Reviewer:
        if bearer:
            async with self._store.reading() as db:
                found = await reviewers.with_token(db, bearer.credentials, demo_mode=self.demo_mode)
            if found is None:
                raise self.failures.refuse(request, "That is not a current reviewer token.")
            return found
        session = await self.session(request)
        if session is None:
            raise unauthorized("Sign in, or send a token as `Authorization: Bearer <token>`.")
        if request.method != "GET":
            # A browser adds the cookie to any site's request. Only our own pages know this.
            given = request.headers.get("X-CSRF-Token", "")
            if not hmac.compare_digest(given.encode(), session.csrf_token.encode()):
                raise HTTPException(403, "This page is out of date. Reload it and try again.")
        return session.reviewer


async def _present(request: Request, bearer: Bearer) -> Reviewer:
    access: Access = request.app.state.access
    return await access.reviewer(request, bearer)


Present = Annotated[Reviewer, Depends(_present)]


async def _signed_in(reviewer: Present) -> Reviewer:
    if reviewer.name == DEMO_TOUR:
        raise HTTPException(403, "The tour can look at the console, and nothing else.")
    return reviewer


SignedIn = Annotated[Reviewer, Depends(_signed_in)]


async def _admin(reviewer: SignedIn) -> Reviewer:
    if not reviewer.role.covers(Role.ADMIN):
        raise HTTPException(403, "Only an admin can do that.")
    return reviewer


Admin = Annotated[Reviewer, Depends(_admin)]
