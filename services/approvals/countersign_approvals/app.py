"""Wires approvals."""

from countersign_approvals import decisions, desk
from countersign_approvals.api.access import Access
from countersign_approvals.api.approvals import approval_routes
from countersign_approvals.api.audit import audit_routes
from countersign_approvals.api.operator import operator_routes
from countersign_approvals.api.tickets import ticket_routes
from countersign_approvals.settings import ApprovalsSettings
from countersign_approvals.signing import Signer
from countersign_contracts.conversation import AttentionRequested, HandoffRequested
from countersign_contracts.refunds import ApprovalRequested, RefundSettled, WithdrawalRequested
from countersign_contracts.topology import APPROVALS
from countersign_runtime.process import run
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def build(settings: ApprovalsSettings) -> Service:
    service = Service(APPROVALS, settings)
    database = Database(service, settings)

    service.bus.on(ApprovalRequested, database.once(decisions.open_approval))
    service.bus.on(WithdrawalRequested, database.once(decisions.withdraw))
    service.bus.on(RefundSettled, database.once(decisions.note_payout))
    service.bus.on(HandoffRequested, database.once(desk.open_for_handoff))
    service.bus.on(AttentionRequested, database.once(desk.open_for_task))

    app = service.public_app("Countersign approvals", settings.port)
    app.state.access = Access(database, demo_mode=settings.demo)
    app.include_router(approval_routes(database, Signer(settings.signing_key)))
    app.include_router(ticket_routes(database))
    app.include_router(audit_routes(database))
    service.serve_internally(operator_routes(database, demo_mode=settings.demo))
    return service


def main() -> None:
    run(APPROVALS, ApprovalsSettings, build)
