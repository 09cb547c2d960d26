"""Every page of the console."""

from fastapi import FastAPI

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
from countersign_approvals.figures.stats import Figures
from countersign_approvals.peers import Peers
from countersign_approvals.settings import ApprovalsSettings
from countersign_approvals.staff.second_factor import Requirement
from countersign_approvals.unit_of_work import Store


def add_console(
    app: FastAPI,
    settings: ApprovalsSettings,
    store: Store,
    peers: Peers,
    figures: Figures,
    second_factor: Requirement,
) -> None:
    gateway, refunds, retriever = peers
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
