"""Wires approvals."""

from dataclasses import replace
from functools import partial

from fastapi import FastAPI

from countersign_approvals import shop_changes
from countersign_approvals.alerts import Alerts
from countersign_approvals.api import articles, uploads
from countersign_approvals.api.access import Access
from countersign_approvals.api.amounts import amount_routes
from countersign_approvals.api.approvals import approval_routes
from countersign_approvals.api.audit import audit_routes, operator_audit_routes
from countersign_approvals.api.batches import batch_routes
from countersign_approvals.api.controls import control_routes
from countersign_approvals.api.demo import add_demo
from countersign_approvals.api.drafts import draft_routes
from countersign_approvals.api.insight import insight_routes
from countersign_approvals.api.lookups import lookup_routes
from countersign_approvals.api.operator import operator_routes
from countersign_approvals.api.payouts import operator_payout_routes, payout_routes
from countersign_approvals.api.people import operator_people_routes
from countersign_approvals.api.policy import policy_routes
from countersign_approvals.api.saved_replies import saved_reply_routes
from countersign_approvals.api.search import search_routes
from countersign_approvals.api.staff_requests import staff_request_routes
from countersign_approvals.api.teamwork import teamwork_routes
from countersign_approvals.api.tickets import ticket_routes
from countersign_approvals.approvals import decisions
from countersign_approvals.audit.log import Audit
from countersign_approvals.console.admin.articles import article_pages
from countersign_approvals.console.admin.payouts import payout_controls_page
from countersign_approvals.console.admin.policy import policy_page
from countersign_approvals.console.admin.uploads import upload_page
from countersign_approvals.console.audit import audit_page
from countersign_approvals.console.batches import batch_page
from countersign_approvals.console.conversation import conversation_page
from countersign_approvals.console.customers import customer_pages
from countersign_approvals.console.dashboard import dashboard_pages
from countersign_approvals.console.figure_lists import figure_lists
from countersign_approvals.console.orders import order_pages
from countersign_approvals.console.pages import Pages
from countersign_approvals.console.queue import queue_pages
from countersign_approvals.console.records import record_pages
from countersign_approvals.console.saved_replies import saved_replies_page
from countersign_approvals.console.staff import add_staff
from countersign_approvals.console.to_do import to_do_page
from countersign_approvals.drafts import reviewing
from countersign_approvals.erasure import erase, unless_erased
from countersign_approvals.figures.stats import Figures
from countersign_approvals.payouts import tracking
from countersign_approvals.queue import notes
from countersign_approvals.queue.deadlines import Deadlines
from countersign_approvals.queue.gauges import measure
from countersign_approvals.settings import ApprovalsSettings
from countersign_approvals.signing import Signer
from countersign_approvals.staff.second_factor import Requirement
from countersign_approvals.tickets import conditions, ticketing
from countersign_approvals.unit_of_work import Store
from countersign_contracts.conversation import ConversationsErased
from countersign_contracts.refunds import (
    ApprovalRequested,
    ApprovalSuperseded,
    RefundSettled,
    WithdrawalRequested,
)
from countersign_contracts.shop import ArticleChanged, FileImported, PolicyChanged
from countersign_contracts.team import (
    AttentionRequested,
    ConditionChanged,
    DraftProposed,
    HandoffRequested,
)
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS, RETRIEVER
from countersign_runtime.http.internal import Peer
from countersign_runtime.process import run
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def build(settings: ApprovalsSettings) -> Service:
    service = Service(APPROVALS, settings)
    store = _store(service, settings)
    gateway = Peer(GATEWAY, settings.gateway_url, settings.gateway_token)
    refunds = Peer(REFUNDS, settings.refunds_url, settings.refunds_token)
    retriever = Peer(RETRIEVER, settings.retriever_url, settings.retriever_token)
    service.on_stop += [gateway.close, refunds.close, retriever.close]
    figures = Figures(store, gateway, refunds, retriever)

    service.bus.on(ApprovalRequested, store.once(decisions.open_approval))
    service.bus.on(WithdrawalRequested, store.once(decisions.withdraw))
    service.bus.on(ApprovalSuperseded, store.once(decisions.supersede))
    service.bus.on(RefundSettled, store.once(tracking.note_progress))
    service.bus.on(HandoffRequested, store.once(unless_erased(ticketing.open_for_handoff)))
    service.bus.on(AttentionRequested, store.once(conditions.open_ticket))
    service.bus.on(ConditionChanged, store.once(conditions.note_change))
    service.bus.on(DraftProposed, store.once(unless_erased(reviewing.open_draft)))
    service.bus.on(ConversationsErased, store.once(erase))
    service.bus.on(PolicyChanged, store.once(shop_changes.audit_policy))
    service.bus.on(ArticleChanged, store.once(shop_changes.audit_article))
    service.bus.on(FileImported, store.once(shop_changes.audit_import))
    service.on_scrape.append(partial(measure, store))
    deadlines = Deadlines(store, settings)
    service.every(settings.deadline_check_seconds, deadlines.announce_overdue)
    service.every(settings.deadline_check_seconds, deadlines.expire)
    if settings.retention_days:
        service.every(3600, partial(notes.erase_old, store, settings.retention_days))

    app = service.public_app("Countersign approvals", settings.port)
    service.larger_bodies |= articles.BODY_LIMITS
    service.streamed_bodies |= uploads.PATHS
    _add_public_routes(app, settings, store, gateway, refunds, retriever, figures)
    app.include_router(lookup_routes(refunds, retriever))
    service.serve_internally(operator_routes(store, figures, demo_mode=settings.demo))
    service.serve_internally(operator_audit_routes(store))
    service.serve_internally(operator_payout_routes(store))
    service.serve_internally(operator_people_routes(store))
    return service


def _store(service: Service, settings: ApprovalsSettings) -> Store:
    database, webhook = Database(service, settings), settings.alert_webhook_url
    alerts = Alerts(service, database, settings, webhook.get_secret_value()) if webhook else None
    store = Store(database, Audit(settings.audit_key), alerts)
    if not settings.mcp_tool:
        return store
    # Imported here, because the MCP SDK is slow to load and large.
    from countersign_approvals.tickets.reply_delivery import ReplyDelivery

    return replace(store, deliver_reply=ReplyDelivery(service, store, settings).add)


def _add_public_routes(
    app: FastAPI,
    settings: ApprovalsSettings,
    store: Store,
    gateway: Peer,
    refunds: Peer,
    retriever: Peer,
    figures: Figures,
) -> None:
    signer = Signer(settings.signing_key)
    second_factor = Requirement(by_default=not settings.console_is_private)
    app.state.access = Access(store, second_factor, demo_mode=settings.demo)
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
        search_routes(store, refunds, gateway),
    ):
        app.include_router(routes)
    if settings.demo:
        add_demo(app, store, signer, gateway, https=settings.https)
    pages = Pages(app, demo_mode=settings.demo)
    add_staff(app, pages, store, settings, second_factor)
    for routes in (
        dashboard_pages(pages, figures),
        figure_lists(pages, figures),
        conversation_page(pages, figures),
        policy_page(pages, refunds),
        article_pages(pages, retriever),
        upload_page(pages, store),
        payout_controls_page(pages, store),
        record_pages(pages, store, gateway, settings.jaeger_url),
        audit_page(pages, store),
        customer_pages(pages, store, refunds, gateway),
        order_pages(pages, store, refunds),
        to_do_page(pages, store, refunds),
        batch_page(pages, store, refunds),
        saved_replies_page(pages, store),
        queue_pages(pages, store, gateway, refunds, demo_mode=settings.demo),
    ):
        app.include_router(routes, include_in_schema=False)


def main() -> None:
    run(APPROVALS, ApprovalsSettings, build)
