"""The promises, as pure functions of the evidence. Each yields what breaks it."""

from collections import Counter

from tests.chaos.journeys import TASKS

_OF_A_REFUND = {"approved": {"refund_approved", "refund_paid"}, "rejected": {"refund_rejected"}}
_OF_A_TASK = {"approved": {"request_approved", "request_done"}, "rejected": {"request_rejected"}}
_ALL_NOTICES = {"refund_failed", "refund_expired", "refund_superseded"}.union(
    *_OF_A_REFUND.values(), *_OF_A_TASK.values()
)


def paid_without_a_decision(evidence):
    owed = _owed(evidence)
    for refund in evidence.provider_refunds:
        if _terms(refund) not in owed:
            yield f"{refund['id']} pays {_terms(refund)}, which nobody approved"
    amounts = {(a["id"], a["approved_minor"]) for a in _approved(evidence)}
    for payout in evidence.payouts:
        if (payout["approval_id"], payout["amount_minor"]) not in amounts:
            yield f"nobody approved the payout for {payout['order_id']}"


def paid_twice(evidence):
    """Each order is to be refunded once, so two approvals for one order count too."""
    for reference in _repeated(refund["payment_intent"] for refund in evidence.provider_refunds):
        yield f"{reference} was refunded more than once"


def payout_missing(evidence):
    paid = set(map(_terms, evidence.provider_refunds))
    booked = {row["approval_id"] for row in evidence.payouts if row["status"] == "succeeded"}
    for terms in _owed(evidence):
        if terms not in paid:
            yield f"the provider never paid {terms}"
        elif terms[0] not in booked:
            yield f"{terms} was paid, and is not recorded as paid"


def paid_before_the_goods_came(evidence):
    returns = {j.reference for j in evidence.journeys.values() if j.kind == "on_receipt"}
    for approval_id, reference, _ in map(_terms, evidence.provider_refunds):
        if reference in returns and approval_id not in evidence.received:
            yield f"{reference} was refunded, and the shop never had the goods"


def task_done_without_a_decision(evidence):
    for id in set(evidence.done) - _tasks(evidence).keys():
        yield f"the shop was given {id} to do, which is no approved task"


def task_done_twice(evidence):
    """Each order has one thing to be done, so two approvals for one order count too."""
    orders = _tasks(evidence)
    for order_id in _repeated(orders[id] for id in evidence.done if id in orders):
        yield f"the shop was given the task for {order_id} more than once"


def task_missing(evidence):
    booked = {row["approval_id"] for row in evidence.payouts if row["status"] == "succeeded"}
    for id, order_id in _tasks(evidence).items():
        if id not in evidence.done:
            yield f"the shop was never given the task for {order_id}"
        elif id not in booked:
            yield f"the task for {order_id} was done, and is not recorded as done"


def decision_lost_or_changed(evidence):
    recorded = {a["id"]: a["approved_minor"] for a in evidence.approvals if a["decided_by"]}
    for id, amount in evidence.decided.items():
        if id not in recorded or recorded[id] != amount:
            yield f"the reviewer's decision on {id} is not the one on record"


def request_lost_or_repeated(evidence):
    for order_id in evidence.journeys.keys() - {a["order_id"] for a in evidence.approvals}:
        yield f"no request was opened for {order_id}"
    # What staff start has no turn, and they start one for an order.
    for source in _repeated(a["turn_id"] or a["order_id"] for a in evidence.approvals):
        yield f"{source} opened more than one request"


def message_unanswered(evidence):
    replies = {m["turn_id"] for m in evidence.messages if m["role"] == "agent"}
    ticketed = {ticket["conversation_id"] for ticket in evidence.tickets}
    stored = {turn["id"] for turn in evidence.turns}
    for key, turn_id in evidence.accepted:
        if turn_id not in stored:
            yield f"{key} was accepted and is gone"
    for turn in evidence.turns:
        if turn["id"] not in replies:
            yield f"{turn['idempotency_key']} has no reply"
        elif turn["outcome"] == "handoff" and turn["conversation_id"] not in ticketed:
            yield f"{turn['idempotency_key']} was handed off with no ticket"


def message_taken_twice(evidence):
    turns = evidence.accepted | {(turn["idempotency_key"], turn["id"]) for turn in evidence.turns}
    for key in _repeated(key for key, _ in turns):
        yield f"{key} became more than one turn"


def told_twice(evidence):
    said = (
        (m["conversation_id"], m["turn_id"], m["outcome"])
        for m in evidence.messages
        if m["role"] == "agent"
    )
    for conversation_id, _, outcome in _repeated(said):
        yield f"{outcome} was sent more than once in {conversation_id}"
    for turn_id, reason in _repeated((t["turn_id"], t["reason"]) for t in evidence.tickets):
        if turn_id:
            yield f"turn {turn_id} opened more than one {reason} ticket"


def notice_missing_or_false(evidence):
    due = {(a["id"], outcome) for a in evidence.approvals for outcome in _notices_due(a)}
    sent = {
        (m["approval_id"], m["outcome"]) for m in evidence.messages if m["outcome"] in _ALL_NOTICES
    }
    for approval_id, outcome in due ^ sent:
        verdict = "missing" if (approval_id, outcome) in due else "false"
        yield f"{outcome} for {approval_id} is {verdict}"


def dead_lettered(evidence):
    for service, letters in evidence.dead_letters.items():
        if letters:
            yield f"{service} gave up on {letters} events"


CHECKS = (
    paid_without_a_decision,
    paid_twice,
    payout_missing,
    paid_before_the_goods_came,
    task_done_without_a_decision,
    task_done_twice,
    task_missing,
    decision_lost_or_changed,
    request_lost_or_repeated,
    message_unanswered,
    message_taken_twice,
    told_twice,
    notice_missing_or_false,
    dead_lettered,
)


def violations(evidence):
    """By the name of the check, for the checks that found any."""
    return {check.__name__: found for check in CHECKS if (found := list(check(evidence)))}


def _approved(evidence):
    return [a for a in evidence.approvals if a["status"] == "approved" and a["decided_by"]]


def _owed(evidence):
    return {
        (a["id"], journey.reference, journey.owed_minor)
        for a in _approved(evidence)
        if (journey := evidence.journeys[a["order_id"]]).kind not in TASKS
    }


def _tasks(evidence):
    """The order of each that was approved."""
    return {a["id"]: a["order_id"] for a in _approved(evidence) if a["kind"] in TASKS}


def _notices_due(approval):
    if (approval["reason"], approval["status"]) == ("goodwill", "rejected"):
        return ()  # the customer never knew of it
    return (_OF_A_TASK if approval["kind"] in TASKS else _OF_A_REFUND).get(approval["status"], ())


def _terms(refund):
    return refund["metadata"].get("approval_id"), refund["payment_intent"], refund["amount"]


def _repeated(values):
    return [value for value, times in Counter(values).items() if times > 1]
