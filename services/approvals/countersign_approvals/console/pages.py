"""Renders a page for whoever is signed in."""

from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request
from fastapi.responses import HTMLResponse

from countersign_approvals.api.access import Access
from countersign_approvals.console import formats
from countersign_approvals.staff.sessions import Session
from countersign_contracts.money import format_money, to_major
from countersign_contracts.refunds import Role
from countersign_runtime.http.pages import add_pages


class NotSignedIn(Exception):
    pass


async def _session(request: Request) -> Session:
    access: Access = request.app.state.access
    if session := await access.session(request):
        return session
    raise NotSignedIn


ViewerOrTour = Annotated[Session, Depends(_session)]
"""For a page that limits what it shows to `Session.tour`."""


async def _staff_session(session: ViewerOrTour) -> Session:
    if session.tour:
        raise NotSignedIn
    return session


Viewer = Annotated[Session, Depends(_staff_session)]


class Pages:
    def __init__(self, app: FastAPI, *, demo_mode: bool) -> None:
        self._templates = add_pages(app, "countersign_approvals")
        shown = ("age", "dollars", "duration", "moment", "percent", "tone", "words")
        self._templates.filters |= {name: getattr(formats, name) for name in shown}
        self._templates.filters |= {"money": format_money, "major": to_major}
        self._templates.globals |= {"demo_mode": demo_mode}

        @app.exception_handler(NotSignedIn)
        async def sign_in_first(_request: Request, _error: NotSignedIn) -> HTMLResponse:
            # In place, so that signing in leads on to the page that was asked for.
            return HTMLResponse(self._templates.get_template("sign_in.html").render())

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
