"""The browser's way to the OIDC provider and back."""

from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from countersign_approvals.api.access import Access
from countersign_approvals.api.oidc import TOO_LATE, SignOn, Trip
from countersign_approvals.console.pages import PageRoute, Pages
from countersign_approvals.staff import identities
from countersign_approvals.staff.identities import Identity
from countersign_approvals.staff.oidc import CALLBACK, ProviderTrouble
from countersign_approvals.staff.second_factor import CODE_NEEDED
from countersign_approvals.unit_of_work import Store
from countersign_runtime.http.throttle import Throttle, address_of

STARTS_PER_MINUTE = 60
_LONGEST_ADDRESS = 1000  # it has to fit in a cookie


def console_page(asked_for: str) -> str:
    """Never another site's, whoever wrote the link."""
    is_ours = asked_for.startswith(("/console/", "/console?", "/console#"))
    is_plain = asked_for.isascii() and len(asked_for) <= _LONGEST_ADDRESS
    is_a_step = asked_for.startswith("/console/oidc/")
    return asked_for if is_ours and is_plain and not is_a_step else "/console"


def oidc_pages(pages: Pages, store: Store, sign_on: SignOn) -> APIRouter:
    router = APIRouter(route_class=PageRoute)
    starts = Throttle(STARTS_PER_MINUTE)  # anyone may start, and each start calls the provider

    def stopped(status: int, message: str, back_to: str = "/console") -> HTMLResponse:
        return pages.render_signed_out("staff/stopped", status, message=message, back_to=back_to)

    @router.get("/console/oidc/start")
    async def start(request: Request, back_to: str = "") -> Response:
        back_to = console_page(back_to)
        if starts.hit(address_of(request)):
            return stopped(429, "Too many sign-ins were started. Try again in a minute.", back_to)
        try:
            url, flow = await sign_on.provider.begin(request)
        except ProviderTrouble as trouble:
            return stopped(trouble.status, trouble.message, back_to)
        response = RedirectResponse(url, 303)
        sign_on.trip.set(response, Trip(flow=flow, back_to=back_to))
        return response

    @router.get(CALLBACK)
    async def come_back(request: Request) -> Response:
        if not (kept := sign_on.trip.read(request)):
            return stopped(400, TOO_LATE)
        trip = Trip(**kept)
        try:
            identity = await sign_on.provider.finish(request, trip.flow)
        except ProviderTrouble as trouble:
            return stopped(trouble.status, trouble.message, trip.back_to)
        response = await (link(request, trip, identity) if trip.linking else enter(trip, identity))
        sign_on.trip.delete(response)
        return response

    async def link(request: Request, trip: Trip, identity: Identity) -> Response:
        access: Access = request.app.state.access
        session = await access.session(request)
        if not session or session.reviewer.name != trip.linking:
            return stopped(403, "Your session has ended, so nothing was linked.", trip.back_to)
        async with store.transaction() as work:
            refusal = await identities.link(work, session.reviewer.name, identity)
        if refusal:
            return stopped(409, refusal.detail, trip.back_to)
        return RedirectResponse(trip.back_to, 303)

    async def enter(trip: Trip, identity: Identity) -> Response:
        response = RedirectResponse(trip.back_to, 303)
        refusal = await sign_on.sign_in(identity, "", response)
        if refusal is CODE_NEEDED:
            asking = f"/console/oidc/code?{urlencode({'back_to': trip.back_to})}"
            response = RedirectResponse(asking, 303)
            sign_on.vouched.set(response, identity)
        elif refusal:
            return stopped(403, refusal.detail, trip.back_to)
        return response

    @router.get("/console/oidc/code")
    async def ask_for_code(request: Request, back_to: str = "") -> HTMLResponse:
        if not sign_on.vouched.read(request):
            return stopped(400, TOO_LATE, console_page(back_to))
        return pages.render_signed_out("staff/code", back_to=console_page(back_to))

    return router
