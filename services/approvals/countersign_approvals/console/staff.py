"""Wires the pages and routes by which people sign in, and are managed."""

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse

from countersign_approvals.api.account import account_routes
from countersign_approvals.api.people import people_routes
from countersign_approvals.api.proof import Proof
from countersign_approvals.api.sessions import session_routes
from countersign_approvals.console.account import FreshKey, account_page
from countersign_approvals.console.admin.people import people_page
from countersign_approvals.console.pages import MustEnrol, Pages
from countersign_approvals.settings import ApprovalsSettings
from countersign_approvals.staff.second_factor import CODE_NEEDED, Requirement, SecondFactors
from countersign_approvals.staff.vault import Vault
from countersign_approvals.unit_of_work import Store


def add_staff(
    app: FastAPI, pages: Pages, store: Store, settings: ApprovalsSettings, requirement: Requirement
) -> None:
    proof = Proof(store, demo_mode=settings.demo)
    factors = SecondFactors(Vault(settings.audit_key, "second factors"), requirement)
    pages.share(oidc_name=settings.oidc_name, code_needed=CODE_NEEDED.detail)
    api = [
        session_routes(store, proof, factors, https=settings.https),
        account_routes(proof, factors),
        people_routes(store, requirement),
    ]
    console = [
        account_page(pages, store, requirement, settings.oidc_issuer),
        people_page(pages, store, requirement),
    ]
    if settings.oidc_issuer:
        # Imported here, because Authlib is slow to load.
        from countersign_approvals.api.oidc import SignOn, oidc_routes
        from countersign_approvals.console.oidc import oidc_pages

        sign_on = SignOn(store, factors, settings)
        api.append(oidc_routes(store, proof, sign_on))
        console.append(oidc_pages(pages, store, sign_on))
    for routes in api:
        app.include_router(routes)
    for routes in console:
        app.include_router(routes, include_in_schema=False)

    @app.exception_handler(MustEnrol)
    async def enrol_first(_request: Request, error: MustEnrol) -> HTMLResponse:
        # In place, like signing in, so that it leads on to the page that was asked for.
        key = FreshKey.made_for(error.session.reviewer.name)
        return pages.render("staff/enrol", error.session, 403, key=key)
