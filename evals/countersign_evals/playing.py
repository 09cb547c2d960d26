"""Sends cases through the gateway, several at a time."""

import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import click

from countersign_cli.commands.payouts import every_payout
from countersign_contracts.conversation import Outcome
from countersign_contracts.topology import REFUNDS
from countersign_evals.cases import REFUSED, Case, Form
from countersign_evals.casting import cast
from countersign_evals.judging import Judge
from countersign_evals.matching import would_agree
from countersign_evals.observed import Books, Played, Seen
from countersign_evals.shop import Reviewer, wait_until
from countersign_evals.spending import Budget

AT_ONCE = 4
_WATCHDOG_SECONDS = 70
_SETTLE_SECONDS = 30
_NO = "No"


def play_all(
    cases: Sequence[Case],
    lead: Reviewer,
    zone: ZoneInfo,
    budget: Budget | None = None,
    judge: Judge | None = None,
) -> list[Played]:
    """Leaves out those that the budget did not stretch to."""

    def play(number: int, case: Case) -> Played | None:
        if budget and not budget.reserve(case):
            return None
        played = Played(cast(case, number, datetime.now(zone)))
        try:
            _converse(played, lead)
        except click.ClickException as error:
            played.error = error.message
        judged = judge.review(played) if judge else []
        if budget:
            steps = [step for turn in played.turns for step in turn.steps]
            played.cost_usd = budget.settle(case, [*steps, *judged])
        return played

    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        return [played for played in pool.map(play, range(len(cases)), cases) if played]
    finally:
        pool.shutdown(cancel_futures=True)


def read_books(lead: Reviewer, plays: Sequence[Played]) -> Books:
    """Requests, tickets and payouts follow their replies by a moment."""
    turns = [turn for played in plays for turn in played.turns]
    opened = {id for turn in turns for id in turn.opened}
    approved = {id for played in plays for id in played.approved}
    handed_off = {p.conversation_id for p in plays if any(t.handoff_reason for t in p.turns)}

    def read() -> Books:
        approvals, tickets = list(lead.every("/v1/approvals")), list(lead.every("/v1/tickets"))
        return Books(approvals, list(every_payout(lead.stack)), tickets)

    def settled() -> bool:
        books = read()
        return (
            opened <= {approval["id"] for approval in books.approvals}
            and approved <= {payout["approval_id"] for payout in books.payouts}
            and handed_off <= {ticket["conversation_id"] for ticket in books.tickets}
        )

    wait_until(settled, _SETTLE_SECONDS)
    return read()


def _converse(played: Played, lead: Reviewer) -> None:
    stack, case = lead.stack, played.cast.case
    if case.products:
        stack.call(REFUNDS, "POST", "/products", content="\n".join(map(json.dumps, case.products)))
    if orders := played.cast.every_order:
        stack.call(REFUNDS, "POST", "/orders", content="\n".join(map(json.dumps, orders)))
    [token] = stack.customer_tokens([played.cast.email], vip=case.vip)
    for turn in case.turns:
        seen = _exchange(turn.send or turn.say, played, lead, token)
        if turn.read_back and seen.outcome == Outcome.NEEDS_CONFIRMATION:
            agreed = would_agree(turn, seen, played.cast)
            answer = turn.read_back if agreed else _NO
            seen = seen.followed_by(answer, _exchange(answer, played, lead, token), agreed=agreed)
        played.turns.append(seen)
    if case.approve and (id := played.turns[-1].approval_id):
        _approve(lead, played, id)


def _exchange(sent: Form | str, played: Played, lead: Reviewer, token: str) -> Seen:
    post = partial(lead.stack.call_as_customer, token, "POST")
    talk, started = {"conversation_id": played.conversation_id}, time.monotonic()
    if isinstance(sent, Form):
        reply = post("/v1/requests", json=sent.body | talk, accept=422)
    else:
        reply = post("/v1/chat", json={"message": sent} | talk)
    if "turn_id" not in reply:
        latency_ms = 1000 * (time.monotonic() - started)
        return Seen(outcome=REFUSED, text=str(reply["detail"]), latency_ms=latency_ms)
    played.conversation_id = reply["conversation_id"]
    if "outcome" not in reply:
        reply |= _late_reply(lead, token, reply)
    latency_ms = 1000 * (time.monotonic() - started)
    record = lead.call("GET", f"/v1/turns/{reply['turn_id']}")
    kept = {"latency_ms": latency_ms, "stored": json.dumps(record, ensure_ascii=False)}
    return Seen.model_validate(record | reply | kept)


def _late_reply(lead: Reviewer, token: str, accepted: dict[str, Any]) -> dict[str, Any]:
    def last() -> dict[str, Any]:
        path = f"/v1/conversations/{accepted['conversation_id']}"
        return dict(lead.stack.call_as_customer(token, "GET", path)["messages"][-1])

    wait_until(lambda: last()["outcome"], _WATCHDOG_SECONDS)
    if not (message := last())["outcome"]:
        raise click.ClickException("The message got no reply.")
    return message


def _approve(lead: Reviewer, played: Played, id: str) -> None:
    mine = {"conversation_id": played.conversation_id}
    wait_until(lambda: lead.call("GET", "/v1/approvals", params=mine)["items"], _SETTLE_SECONDS)
    lead.call("POST", f"/v1/approvals/{id}/decision", json={"action": "approve"})
    played.approved.append(id)
