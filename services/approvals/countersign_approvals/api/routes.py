"""The public JSON API, but for signing in, which `console/staff.py` adds with its pages."""

from fastapi import FastAPI

from countersign_approvals.api import articles, uploads
from countersign_approvals.api.amounts import amount_routes
from countersign_approvals.api.approvals import approval_routes
from countersign_approvals.api.audit import audit_routes
from countersign_approvals.api.batches import batch_routes
from countersign_approvals.api.controls import control_routes
from countersign_approvals.api.demo import add_demo
from countersign_approvals.api.drafts import draft_routes
from countersign_approvals.api.insight import insight_routes
from countersign_approvals.api.lookups import lookup_routes
from countersign_approvals.api.payouts import payout_routes
from countersign_approvals.api.policy import policy_routes
from countersign_approvals.api.saved_replies import saved_reply_routes
from countersign_approvals.api.search import search_routes
from countersign_approvals.api.staff_requests import staff_request_routes
from countersign_approvals.api.teamwork import teamwork_routes
from countersign_approvals.api.tickets import ticket_routes
from countersign_approvals.figures.stats import Figures
from countersign_approvals.peers import Peers
from countersign_approvals.settings import ApprovalsSettings
from countersign_approvals.signing import Signer
from countersign_approvals.unit_of_work import Store


def add_api(
    app: FastAPI, settings: ApprovalsSettings, store: Store, peers: Peers, figures: Figures
) -> None:
    gateway, refunds, retriever = peers
    signer = Signer(settings.signing_key)
    for routes in (
        approval_routes(store, signer, refunds),
        staff_request_routes(store, refunds, gateway),
        payout_routes(store, refunds),
        ticket_routes(store),
        draft_routes(store, retriever),
        insight_routes(figures, gateway),
        teamwork_routes(store, demo_mode=settings.demo),
        saved_reply_routes(store),
        batch_routes(store, signer),
        control_routes(store),
        amount_routes(),
        policy_routes(refunds),
        articles.article_routes(retriever),
        uploads.upload_routes(refunds, retriever),
        audit_routes(store),
        lookup_routes(refunds, retriever),
        search_routes(store, refunds, gateway),
    ):
        app.include_router(routes)
    if settings.demo:
        add_demo(app, store, signer, gateway, https=settings.https)
