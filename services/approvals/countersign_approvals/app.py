"""Wires approvals."""

from countersign_approvals import decisions, desk
from countersign_approvals.api.access import Access
from countersign_approvals.api.approvals import approval_routes
from countersign_approvals.api.audit import audit_routes, operator_audit_routes
from countersign_approvals.api.controls import control_routes
from countersign_approvals.api.operator import operator_routes
from countersign_approvals.api.tickets import ticket_routes
from countersign_approvals.audit import Audit
from countersign_approvals.settings import ApprovalsSettings
from countersign_approvals.signing import Signer
from countersign_approvals.work import Store
from countersign_contracts.conversation import AttentionRequested, HandoffRequested
from countersign_contracts.refunds import ApprovalRequested, RefundSettled, WithdrawalRequested
from countersign_contracts.topology import APPROVALS, REFUNDS
from countersign_runtime.internal import Peer
from countersign_runtime.process import run
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def build(settings: ApprovalsSettings) -> Service:
    service = Service(APPROVALS, settings)
    store = Store(Database(service, settings), Audit(settings.audit_key))
    refunds = Peer(REFUNDS, settings.refunds_url, settings.refunds_token)
    service.on_stop.append(refunds.close)

    service.bus.on(ApprovalRequested, store.once(decisions.open_approval))
    service.bus.on(WithdrawalRequested, store.once(decisions.withdraw))
    service.bus.on(RefundSettled, store.once(decisions.note_payout))
    service.bus.on(HandoffRequested, store.once(desk.open_for_handoff))
    service.bus.on(AttentionRequested, store.once(desk.open_for_task))

    app = service.public_app("Countersign approvals", settings.port)
    app.state.access = Access(store, demo_mode=settings.demo)
    app.include_router(approval_routes(store, Signer(settings.signing_key), refunds))
    app.include_router(ticket_routes(store))
    app.include_router(control_routes(store))
    app.include_router(audit_routes(store))
    service.serve_internally(operator_routes(store, demo_mode=settings.demo))
    service.serve_internally(operator_audit_routes(store))
    return service


def main() -> None:
    run(APPROVALS, ApprovalsSettings, build)
