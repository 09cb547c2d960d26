"""Turns a signed command that matches its request into one payout."""

from sqlalchemy import insert, select

from countersign_contracts.conversation import Priority
from countersign_contracts.money import format_money
from countersign_contracts.refunds import Execute
from countersign_contracts.team import AttentionRequested
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest, RequestState
from countersign_refunds.payouts import controls
from countersign_refunds.payouts.release import Release
from countersign_refunds.requests import superseding
from countersign_refunds.requests.narrowing import narrowed
from countersign_refunds.signatures import Verifier
from countersign_refunds.store import purchases, requests
from countersign_refunds.store.tables import commands
from countersign_runtime.failures import NotYet, Unacceptable
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.telemetry.trace_links import link_back

_SIGNED = {"approval_id", "order_id", "currency", "policy_version", "amount_minor", "reviewer"}
_KEPT = _SIGNED | {"kind", "reason", "terms", "signature"}


class Commands:
    def __init__(self, database: Database, verifier: Verifier, release: Release) -> None:
        self._verifier, self._release = verifier, release
        self._execute_once = database.once(self._execute)

    async def handle(self, command: Execute) -> None:
        # Before the inbox, so that a forgery cannot use up the id of a real command.
        if not self._verifier.accepts(command):
            raise Unacceptable("the command is not signed by approvals")
        link_back(command.request_traceparent)
        await self._execute_once(command)

    async def _execute(self, command: Execute, work: UnitOfWork) -> None:
        purchase = await purchases.lock(work.db, command.order_id)
        steady = await controls.held_steady(work.db)
        if command.controls_revision and steady.revision < command.controls_revision:
            raise NotYet("an earlier change to the payout controls has not arrived")
        request = _request_for(purchase, command)
        if request and request.state is RequestState.SUPERSEDED:
            return
        if await _was_executed(work, command):
            return
        if purchase is None or request is None or not _is_open(purchase, request):
            work.emit(_mismatch(command))
            return
        if not await _agree_on_terms(work, request, command):
            work.emit(_mismatch(command))
            return
        await requests.move(
            work.db, request.approval_id, RequestState.APPROVED, command.amount_minor
        )
        await work.db.execute(insert(commands), command.model_dump(mode="json", include=_KEPT))
        approved = await purchases.get(work.db, command.order_id)
        await self._release.attempt(work, steady, approved, Payout(**command.model_dump()))
        if approved.undecided:
            await superseding.reassess_waiting(work, [command.order_id])


async def _was_executed(work: UnitOfWork, command: Execute) -> bool:
    same = select(commands.c.approval_id).filter_by(**command.model_dump(include=_SIGNED))
    return await work.db.scalar(same) is not None


def _request_for(purchase: Purchase | None, command: Execute) -> OpenedRequest | None:
    for request in purchase.requests if purchase else ():
        if (
            (request.approval_id, request.currency, request.policy_version)
            == (command.approval_id, command.currency, command.policy_version)
            and (request.kind, request.reason) == (command.kind, command.reason)
            and command.amount_minor <= request.amount_minor
            and request.approved_minor in (None, command.amount_minor)
        ):
            return request
    return None


async def _agree_on_terms(work: UnitOfWork, request: OpenedRequest, command: Execute) -> bool:
    """A command for some of the request's lines frees the others."""
    if request.terms == command.terms or command.predates_terms:
        return True
    part = await narrowed(work.db, request, command.terms.lines)
    if isinstance(part, str) or part.terms != command.terms:
        return False
    if agreed := command.amount_minor <= part.amount_minor:
        await requests.narrow(work.db, request.approval_id, part)
    return agreed


def _is_open(purchase: Purchase, request: OpenedRequest) -> bool:
    return request in purchase.standing and not purchase.payout(request.approval_id)


def _mismatch(command: Execute) -> AttentionRequested:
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
