"""Renders a page for whoever is signed in."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute

from countersign_approvals.api.access import Access
from countersign_approvals.console import formats
from countersign_approvals.console.error_pages import ErrorPages
from countersign_approvals.queue.queue_items import NOUNS
from countersign_approvals.staff.sessions import Session
from countersign_contracts.conversation import is_guest
from countersign_contracts.money import format_money, to_major
from countersign_contracts.refunds import Role
from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer
from countersign_runtime.http.pages import add_pages


class NotSignedIn(Exception):
    pass


class MustEnrol(Exception):
    def __init__(self, session: Session) -> None:
        self.session = session


async def _session(request: Request) -> Session:
    access: Access = request.app.state.access
    if (session := await access.any_session(request)) is None:
        raise NotSignedIn
    if session.must_enrol:
        raise MustEnrol(session)
    return session


ViewerOrTour = Annotated[Session, Depends(_session)]
"""For a page that limits what it shows to `Session.tour`."""


async def _staff_session(session: ViewerOrTour) -> Session:
    if session.tour:
        raise NotSignedIn
    return session


Viewer = Annotated[Session, Depends(_staff_session)]


class CannotShow(HTTPException):
    pass


async def _admin_session(session: Viewer) -> Session:
    if not session.reviewer.role.covers(Role.ADMIN):
        raise CannotShow(403, "This page is for admins.")
    return session


AdminViewer = Annotated[Session, Depends(_admin_session)]


class PageRoute(APIRoute):
    """Words a bad address or an outage for a person, not for a program."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_for_a_person(request: Request) -> Response:
            try:
                return await handle(request)
            except RequestValidationError as error:
                raise CannotShow(404, _no_such_page(error.errors()[0])) from None
            except NotYet:
                raise CannotShow(503, "A service that this page needs cannot be reached.") from None

        return handle_for_a_person


def _no_such_page(mistake: dict[str, Any]) -> str:
    cause = f"\n{mistake['loc'][-1]}: {mistake['msg'].removeprefix('Value error, ')}."
    return "There is no page at that address." + (cause if mistake["loc"][0] == "query" else "")


async def if_reachable(peer: Peer, path: str, **query: object) -> Any:
    """A reviewer can work on while another service is down. The page says what is missing."""
    if None in query.values():
        return None
    try:
        return await peer.ask(path, {name: str(value) for name, value in query.items()})
    except NotYet:
        return None


class Pages:
    def __init__(self, app: FastAPI, *, demo_mode: bool) -> None:
        app.add_middleware(ErrorPages, self._explain)  # first, so that the security headers wrap it
        self._templates = add_pages(app, "countersign_approvals")
        shown: tuple[str, ...] = (
            "age",
            "dollars",
            "duration",
            "moment",
            "percent",
            "tone",
            "words",
        )
        shown += ("address", "capital", "in_zone", "shortened", "span", "who")
        self._templates.filters |= {name: getattr(formats, name) for name in shown}
        self._templates.filters |= {"money": format_money, "major": to_major}
        self._templates.tests["guest"] = is_guest
        self._templates.globals |= {"demo_mode": demo_mode, "nouns": NOUNS}

        @app.exception_handler(NotSignedIn)
        async def sign_in_first(_request: Request, _error: NotSignedIn) -> HTMLResponse:
            # In place, so that signing in leads on to the page that was asked for.
            return self.render_signed_out("sign_in")

    async def _explain(self, request: Request, status: int, detail: str) -> HTMLResponse:
        message, _, cause = detail.partition("\n")
        shown = {"code": status, "message": message, "cause": cause}
        # After a fault or in an outage, looking the session up could fail too.
        with suppress(NotYet):
            if status < 500 and (viewer := await request.app.state.access.session(request)):
                return self.render("notice", viewer, status, **shown)
        return self.render_signed_out("notice", status, **shown)

    def share(self, **values: Any) -> None:
        """With every page."""
        self._templates.globals |= values

    def render_signed_out(self, name: str, status: int = 200, **values: Any) -> HTMLResponse:
        return HTMLResponse(self._templates.get_template(f"{name}.html").render(**values), status)

    def render(self, name: str, viewer: Session, status: int = 200, **values: Any) -> HTMLResponse:
        me = viewer.reviewer
        page = self._templates.get_template(f"{name}.html").render(
            me=me,
            csrf_token=viewer.csrf_token,
            can_act=not viewer.tour,
            is_admin=me.role.covers(Role.ADMIN),
            **values,
        )
        return HTMLResponse(page, status)
