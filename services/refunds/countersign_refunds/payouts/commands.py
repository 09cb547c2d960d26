"""Turns a signed `refund.execute` that matches its request into one payout."""

from sqlalchemy import bindparam, select

from countersign_contracts.conversation import AttentionRequested, Priority
from countersign_contracts.money import format_money
from countersign_contracts.refunds import RefundExecute
from countersign_refunds.payouts import controls
from countersign_refunds.payouts.payout import Payout
from countersign_refunds.payouts.release import Release
from countersign_refunds.payouts.signatures import Verifier
from countersign_refunds.rules.purchase import UNDECIDED, Purchase, Request, RequestState
from countersign_refunds.store import purchases
from countersign_refunds.store.tables import commands
from countersign_runtime.failures import NotYet, Unacceptable
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.direct import as_sql
from countersign_runtime.trace_links import link_back

_TERMS = {"approval_id", "order_id", "currency", "policy_version", "amount_minor", "reviewer"}
_SAME = as_sql(
    select(commands.c.approval_id).filter_by(**{term: bindparam(term) for term in _TERMS})
)


class Commands:
    def __init__(self, database: Database, verifier: Verifier, release: Release) -> None:
        self._verifier, self._release = verifier, release
        self._execute_once = database.once(self._execute)

    async def handle(self, command: RefundExecute) -> None:
        # Before the inbox, so that a forgery cannot use up the id of a real command.
        if not self._verifier.accepts(command):
            raise Unacceptable("refund.execute is not signed by approvals")
        link_back(command.request_traceparent)
        await self._execute_once(command)

    async def _execute(self, command: RefundExecute, work: UnitOfWork) -> None:
        purchase = await purchases.lock(work.db, command.order_id)
        steady = await controls.held_steady(work.db)
        if command.controls_revision and steady.revision < command.controls_revision:
            raise NotYet("an earlier change to the payout controls has not arrived")
        request = _open_request(purchase, command)
        if request and request.state in UNDECIDED:
            await purchases.move_request(
                work.db,
                request.approval_id,
                RequestState.APPROVED,
                only_from=UNDECIDED,
                approved_minor=command.amount_minor,
            )
        elif await _was_executed(work, command):
            return
        if purchase is None or request is None:
            work.emit(_mismatch(command))
            return
        await work.db.later("insert", commands, command.model_dump(include=_TERMS | {"signature"}))
        payout = Payout(**command.model_dump(include=_TERMS))
        await self._release.attempt(work, steady, purchase, payout)


async def _was_executed(work: UnitOfWork, command: RefundExecute) -> bool:
    return bool(await work.db.rows(_SAME, command.model_dump(include=_TERMS)))


def _open_request(purchase: Purchase | None, command: RefundExecute) -> Request | None:
    for request in purchase.claims if purchase else ():
        if (
            request.approval_id == command.approval_id
            and request.state is not RequestState.PAID
            and (request.currency, request.policy_version)
            == (command.currency, command.policy_version)
            and command.amount_minor <= request.amount_minor
            and request.approved_minor in (None, command.amount_minor)
        ):
            return request
    return None


def _mismatch(command: RefundExecute) -> AttentionRequested:
    amount = format_money(command.amount_minor, command.currency)
    return AttentionRequested(
        conversation_id=command.conversation_id,
        reason="command_mismatch",
        priority=Priority.P1,
        note=(
            f"Nothing was paid. A signed command from {command.reviewer} for {amount} on "
            f"{command.order_id} (approval {command.approval_id}) matches no open request."
        ),
    )
