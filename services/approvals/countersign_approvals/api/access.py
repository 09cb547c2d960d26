"""Who is calling: a reviewer's token, or the console's cookie."""

import hmac
from dataclasses import replace
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from countersign_approvals.staff import reviewers, sessions
from countersign_approvals.staff.reviewers import DEMO_TOUR, Reviewer
from countersign_approvals.staff.second_factor import Requirement
from countersign_approvals.staff.sessions import Session
from countersign_approvals.staff.tour import TOUR_COOKIE, Tour
from countersign_approvals.unit_of_work import Store
from countersign_contracts.refunds import Role
from countersign_runtime.http.internal import Bearer
from countersign_runtime.http.problems import unauthorized
from countersign_runtime.http.throttle import FailedTokens

COOKIE = "countersign_session"


class Access:
    def __init__(self, store: Store, requirement: Requirement, *, demo_mode: bool) -> None:
        self._store, self._requirement, self.demo_mode = store, requirement, demo_mode
        self.failures = FailedTokens()

    async def session(self, request: Request) -> Session | None:
        """None for one that is good only for enrolling."""
        session = await self.any_session(request)
        return None if session and session.must_enrol else session

    async def any_session(self, request: Request) -> Session | None:
        if not (cookie := request.cookies.get(COOKIE)):
            return None
        async with self._store.reading() as db:
            session = await sessions.find(db, cookie, self._requirement, demo_mode=self.demo_mode)
        if session and session.reviewer.name == DEMO_TOUR:
            return replace(session, tour=Tour.of(request.cookies.get(TOUR_COOKIE, "")))
        return session

    async def reviewer(
        self, request: Request, bearer: Bearer, *, arriving: bool = False
    ) -> Reviewer:
        if bearer:
            async with self._store.reading() as db:
                found = await reviewers.with_token(db, bearer.credentials, demo_mode=self.demo_mode)
            if found is None:
                raise self.failures.refuse(request, "That is not a current reviewer token.")
            return found
        session = await self.any_session(request)
        if session is None:
            raise unauthorized("Sign in, or send a token as `Authorization: Bearer <token>`.")
        if session.must_enrol and not arriving:
            raise HTTPException(403, "A second factor is required. Reload the page to set one up.")
        if request.method != "GET":
            # A browser adds the cookie to any site's request. Only our own pages know this.
            given = request.headers.get("X-CSRF-Token", "")
            if not hmac.compare_digest(given.encode(), session.csrf_token.encode()):
                raise HTTPException(403, "This page is out of date. Reload it and try again.")
        return session.reviewer


async def _arriving(request: Request, bearer: Bearer) -> Reviewer:
    access: Access = request.app.state.access
    return await access.reviewer(request, bearer, arriving=True)


Arriving = Annotated[Reviewer, Depends(_arriving)]
"""Perhaps with no more than a password, or on the tour: only for enrolling and signing out."""


async def _signed_in(request: Request, bearer: Bearer) -> Reviewer:
    access: Access = request.app.state.access
    reviewer = await access.reviewer(request, bearer)
    if reviewer.name == DEMO_TOUR:
        raise HTTPException(403, "The tour can look at the console, and nothing else.")
    return reviewer


SignedIn = Annotated[Reviewer, Depends(_signed_in)]


async def _admin(reviewer: SignedIn) -> Reviewer:
    if not reviewer.role.covers(Role.ADMIN):
        raise HTTPException(403, "Only an admin can do that.")
    return reviewer


Admin = Annotated[Reviewer, Depends(_admin)]
