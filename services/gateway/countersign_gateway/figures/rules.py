"""Which state a conversation is in, and why. The first rule that holds decides."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, case, true

from countersign_contracts.figures import State, TeamWork
from countersign_gateway.figures import facts
from countersign_gateway.figures.facts import said, team_work

RESOLVED, BY_PERSON = State.RESOLVED, State.FINISHED_BY_PERSON
WAITING, ABANDONED = State.WAITING, State.ABANDONED


@dataclass(frozen=True)
class Rule:
    reason: str
    state: State
    says: str
    holds: ColumnElement[bool]


# fmt: off
RULES = (
    Rule("reply_due", WAITING, "The agent is still replying", said.asked > said.replied),
    Rule("ticket_open", WAITING, "A ticket is open", team_work == TeamWork.TICKET_OPEN),
    Rule("draft_open", WAITING, "A drafted answer waits for review",
         team_work == TeamWork.DRAFT_OPEN),
    Rule("request_open", WAITING, "A request waits for a decision",
         team_work == TeamWork.REQUEST_OPEN),
    Rule("return_awaited", WAITING, "A refund waits for the goods to come back",
         team_work == TeamWork.RETURN_AWAITED),
    Rule("payout_open", WAITING, "A request is approved, but not yet paid or done",
         team_work == TeamWork.PAYOUT_OPEN),
    Rule("open_in_chatwoot", WAITING, "The team has it in Chatwoot", facts.open_in_chatwoot),
    Rule("open_elsewhere", WAITING, "They asked after a request that is still open",
         said.asked_after_an_open_request),

    Rule("ticket_resolved", BY_PERSON, "Its ticket was resolved",
         team_work == TeamWork.TICKET_RESOLVED),
    Rule("draft_decided", BY_PERSON, "A person checked the answer and sent it",
         team_work == TeamWork.DRAFT_DECIDED),
    Rule("finished_in_chatwoot", BY_PERSON, "The team dealt with it in Chatwoot",
         facts.was_with_chatwoots_team),
    # The gateway knows of a handoff or a request a moment before approvals does.
    Rule("on_its_way", WAITING, "It is on its way to the team",
         facts.was_handed_over | (said.opened_a_request & team_work.is_(None))),
    Rule("request_rejected", BY_PERSON, "A person rejected the request",
         team_work == TeamWork.REQUEST_REJECTED),
    Rule("request_of_staff", BY_PERSON, "A person started a request for them",
         team_work == TeamWork.REQUEST_OF_STAFF),

    Rule("rated_badly", ABANDONED, "They rated an answer as not helpful", said.rated_badly),
    Rule("objected", ABANDONED, "They said that an answer was wrong or no help", facts.objected),
    Rule("request_lapsed", ABANDONED, "A request came to nothing",
         team_work == TeamWork.REQUEST_LAPSED),
    Rule("only_suggested", ABANDONED, "A question got only suggestions, or part of an answer",
         said.left_a_question_open),
    Rule("asked_back", ABANDONED, "The agent asked them something, and they did not go on",
         said.ends_asking),
    Rule("nothing_asked", ABANDONED, "There was only a greeting or small talk",
         ~said.has_substance),
    Rule("not_answered", ABANDONED, "Their last message was off topic, blocked or not answered",
         said.ends_served.is_not(true())),
    Rule("order_left", ABANDONED, "They got no further with an order, and asked something else",
         said.left_an_order),
    Rule("came_back", ABANDONED, "They asked about the same thing again", facts.came_back),

    Rule("request_done", RESOLVED, "Their request was approved and carried out",
         team_work == TeamWork.REQUEST_DONE),
    Rule("answered", RESOLVED, "They got an answer", said.ends_answered),
    Rule("declined", RESOLVED, "They were told why the policy declines it",
         said.ends_answered_or_declined),
    Rule("withdrawn", RESOLVED, "They withdrew their request", true()),
)
# fmt: on
RULE_FOR = {rule.reason: rule for rule in RULES}

REASON = case(*((rule.holds, rule.reason) for rule in RULES))


def state_of(reason: ColumnElement[str], is_quiet: ColumnElement[bool]) -> ColumnElement[str]:
    """Nothing is abandoned while the customer may still be about to write."""
    state = case({rule.reason: rule.state.value for rule in RULES}, value=reason)
    return case(((state == ABANDONED.value) & ~is_quiet, WAITING.value), else_=state)
