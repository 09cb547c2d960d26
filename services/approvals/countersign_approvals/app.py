"""Wires approvals."""

from dataclasses import replace
from functools import partial

from countersign_approvals import shop_changes
from countersign_approvals.alerts import Alerts
from countersign_approvals.api import articles, uploads
from countersign_approvals.api.access import Access
from countersign_approvals.api.audit import operator_audit_routes
from countersign_approvals.api.operator import operator_routes
from countersign_approvals.api.payouts import operator_payout_routes
from countersign_approvals.api.people import operator_people_routes
from countersign_approvals.api.routes import add_api
from countersign_approvals.approvals import decisions
from countersign_approvals.audit.log import Audit
from countersign_approvals.console.routes import add_console
from countersign_approvals.drafts import reviewing
from countersign_approvals.erasure import erase, unless_erased
from countersign_approvals.figures.stats import Figures
from countersign_approvals.payouts import tracking
from countersign_approvals.peers import Peers
from countersign_approvals.queue import notes
from countersign_approvals.queue.deadlines import Deadlines
from countersign_approvals.queue.gauges import measure
from countersign_approvals.settings import ApprovalsSettings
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
from countersign_contracts.topology import APPROVALS
from countersign_runtime.process import run
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def build(settings: ApprovalsSettings) -> Service:
    service = Service(APPROVALS, settings)
    store = _store(service, settings)
    peers = Peers.of(settings)
    service.on_stop += [peer.close for peer in peers]
    figures = Figures(store, *peers)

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
    second_factor = Requirement(by_default=not settings.console_is_private)
    app.state.access = Access(store, second_factor, demo_mode=settings.demo)
    add_api(app, settings, store, peers, figures)
    add_console(app, settings, store, peers, figures, second_factor)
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


def main() -> None:
    run(APPROVALS, ApprovalsSettings, build)
