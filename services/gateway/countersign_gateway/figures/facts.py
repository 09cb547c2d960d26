"""What can be said of one conversation, as SQL about a row of `WITH_FACTS`."""

from datetime import timedelta
from typing import Any

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    FromClause,
    Text,
    and_,
    bindparam,
    case,
    cast,
    exists,
    func,
    or_,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import JSONB, JSONPATH

from countersign_contracts.conversation import Outcome, Sentiment, Speaker
from countersign_contracts.figures import Team
from countersign_gateway.channels.chatwoot.threads import CHATWOOT, Owner
from countersign_gateway.conversations.ratings import ANSWERS
from countersign_gateway.conversations.transcript import CHAT, Rating
from countersign_gateway.figures.objections import A_CONTENTED_NO, OBJECTION
from countersign_gateway.tables import (
    chatwoot_messages,
    chatwoot_threads,
    conversations,
    messages,
    turns,
)
from countersign_runtime.store.counting import seconds_of

SOON = timedelta(days=3)
"""For a customer to come back in, and to answer a mail in."""
STILL_IN_THE_CHAT = timedelta(hours=1)
NEXT_CONVERSATIONS = 20
UNRELATED = 0.03
"""A search always finds a closest article. Below this relevance, that says nothing of the topic."""

_PENDING = (Outcome.REFUND_PENDING, Outcome.REQUEST_PENDING)
_SERVED = (*ANSWERS, *_PENDING)
_NEEDS_MORE = (Outcome.NEEDS_DETAILS, Outcome.NEEDS_CONFIRMATION, Outcome.NEEDS_SIGN_IN)
_QUESTIONS_BACK = (*_NEEDS_MORE, Outcome.REFUND_QUOTE)
_UNFINISHED = (*_NEEDS_MORE, Outcome.ORDER_NOT_FOUND, Outcome.SHOP_UNAVAILABLE)
_REPORTS = (Outcome.ANSWERED, Outcome.ORDER_STATUS, Outcome.REFUND_STATUS)
_DISCONTENT = ("complaint", "asked_for_person", "may_want_person")

_C, _M = conversations.c, messages.c
# Objects, not arrays: Postgres finds a key without a scan, whatever plan it picks.
_WORK = bindparam("work", type_=JSONB)
_OPEN_ORDERS = bindparam("open_orders", type_=JSONB)


def values_of(team: Team) -> dict[str, Any]:
    """For any statement that uses these facts."""
    return {"work": team.work, "open_orders": dict.fromkeys(team.open_orders, True)}


def _orders_of(message: FromClause) -> ColumnElement[Any]:
    ids = select(func.jsonb_array_elements_text(message.c.focus["order_ids"])).correlate(message)
    return func.array(ids.scalar_subquery(), type_=ARRAY(Text))


_is_asking = and_(_M.role == Speaker.CUSTOMER, _M.turn_id.is_not(None))
_is_reply = and_(_M.role == Speaker.AGENT, _M.turn_id.is_not(None))
_has_substance = _is_reply & (_M.outcome != Outcome.SMALLTALK)
_asks_back = _M.outcome.in_(_QUESTIONS_BACK) | _M.focus["awaiting"].astext.is_not(None)
_is_about_orders = _M.outcome.in_(_UNFINISHED) | (func.jsonb_typeof(_M.focus) == "object")
_offers_more = _M.outcome.in_(_SERVED) & (func.jsonb_array_length(_M.choices) > 0) & ~_asks_back
LEAVES_A_QUESTION_OPEN = (_M.outcome == Outcome.SUGGESTED) | _offers_more
"""Of a message: it suggests articles, alone or after dealing with something else."""


def _last(which: ColumnElement[bool]) -> ColumnElement[int]:
    return func.max(_M.position).filter(which)


def _first_at(which: ColumnElement[bool]) -> ColumnElement[Any]:
    return func.min(_M.created_at).filter(which)


def _ends_with(which: ColumnElement[bool]) -> ColumnElement[bool]:
    """Greetings and thanks after it change nothing."""
    return _last(_has_substance & which) == _last(_has_substance)


_SAID = (
    select(
        func.count().filter(_is_asking).label("asked"),
        func.count().filter(_is_reply).label("replied"),
        _first_at(_is_asking).label("asked_at"),
        _first_at(_is_reply).label("replied_at"),
        _first_at(_M.outcome.in_((Outcome.HANDOFF, Outcome.IN_REVIEW))).label("handed_over_at"),
        func.max(_M.created_at).label("last_at"),
        func.min(_M.position).filter(_M.outcome.in_(_SERVED)).label("first_served"),
        func.bool_or(_has_substance).label("has_substance"),
        func.bool_or(_M.outcome.in_(_PENDING)).label("opened_a_request"),
        func.bool_or(_M.rating == Rating.NOT_HELPFUL).label("rated_badly"),
        func.bool_or(LEAVES_A_QUESTION_OPEN).label("left_a_question_open"),
        func.bool_or(
            (_M.outcome == Outcome.REFUND_STATUS) & _OPEN_ORDERS.has_any(_orders_of(messages))
        ).label("asked_after_an_open_request"),
        _ends_with(_asks_back).label("ends_asking"),
        _ends_with(_M.outcome.in_(_REPORTS)).label("ends_answered"),
        _ends_with(_M.outcome.in_(ANSWERS)).label("ends_answered_or_declined"),
        _ends_with(_M.outcome.in_((*_SERVED, Outcome.REFUND_WITHDRAWN))).label("ends_served"),
        (_last(_M.outcome.in_(_UNFINISHED)) == _last(_is_about_orders)).label("left_an_order"),
    )
    .where(_M.conversation_id == _C.id)
    .correlate(conversations)
    .lateral("said")
)
WITH_FACTS = conversations.join(_SAID, _SAID.c.asked > 0)
"""Without those in which the agent was asked nothing, such as one that has only a photo."""

said = _SAID.c
team_work = _WORK[cast(_C.id, Text)].astext
was_handed_over = said.handed_over_at.is_not(None)
is_quiet = said.last_at < func.now() - case((_C.channel == CHAT, STILL_IN_THE_CHAT), else_=SOON)


def _in_chatwoot(table: FromClause, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    found = exists().where(table.c.conversation_id == _C.id, *conditions).correlate_except(table)
    return (_C.channel == CHATWOOT) & found


_thread, _posted = chatwoot_threads.c, chatwoot_messages.c
_by_staff = (_posted.sender == "") & (_posted.digest == "")
_staff_spoke = _in_chatwoot(chatwoot_messages, _by_staff)
_customer_posts = (
    select(func.count())
    .where(_posted.conversation_id == _C.id, _posted.sender != "")
    .correlate(conversations)
    .scalar_subquery()
)
# In a dry run the customer sees no reply of the agent's, and the thread's owner never changes.
open_in_chatwoot = _in_chatwoot(chatwoot_threads, _thread.owner != Owner.AGENT) | (
    _in_chatwoot(chatwoot_threads, _thread.dry_run_at >= _thread.changed_at) & ~_staff_spoke
)
was_with_chatwoots_team = (_C.channel == CHATWOOT) & or_(
    was_handed_over,
    _staff_spoke,
    _customer_posts > said.asked,
    _in_chatwoot(chatwoot_threads, _thread.dry_run_at.is_not(None)),
)


def _first_since_handover(
    table: FromClause, at: ColumnElement[Any], which: ColumnElement[bool]
) -> ColumnElement[Any]:
    first = select(func.min(at)).where(table.c.conversation_id == _C.id, which)
    since = first.where(was_handed_over, at >= said.handed_over_at)
    return since.correlate_except(table).scalar_subquery()


agent_seconds = seconds_of(said.replied_at - said.asked_at)
person_seconds = seconds_of(
    func.least(
        _first_since_handover(messages, _M.created_at, _M.author.is_not(None)),
        _first_since_handover(chatwoot_messages, _posted.received_at, _by_staff),
    )
    - said.handed_over_at
)


def _objected() -> ColumnElement[bool]:
    """A complaint that the classifier knows for one is a handoff. These are the rest."""

    def was_read_as(**result: str) -> ColumnElement[bool]:
        return turns.c.steps.contains([{"result": result}])

    says_no = was_read_as(label="no") & ~_M.text.regexp_match(A_CONTENTED_NO, flags="i")
    sour = says_no | was_read_as(sentiment=Sentiment.NEGATIVE)
    objection = exists().where(
        _M.conversation_id == _C.id,
        _M.position > said.first_served,
        turns.c.id == _M.id,
        # "My lamp doesn't work" begins a request, and is not about the answer before it.
        turns.c.outcome.not_in((*_PENDING, *_QUESTIONS_BACK)),
        _M.text.regexp_match(OBJECTION, flags="i")
        | ((turns.c.outcome == Outcome.SMALLTALK) & sour),
    )
    return (said.asked > 1) & objection.correlate_except(messages, turns)


def _words_of(turn: FromClause) -> ColumnElement[str]:
    return func.lower(func.regexp_replace(turn.c.text, r"[[:space:][:punct:]]+", "", "g"))


def _came_back() -> ColumnElement[bool]:
    served, served_turn = messages.alias("served"), turns.alias("served_turn")
    later, later_turn = messages.alias("later"), turns.alias("later_turn")
    other = conversations.alias("other")
    theirs = (
        select(other.c.id)
        .where(other.c.customer_email == _C.customer_email)
        .where(other.c.created_at.between(_C.created_at, said.last_at + SOON))
        .correlate_except(other)
    )
    this_and_the_next = theirs.order_by(other.c.created_at).limit(1 + NEXT_CONVERSATIONS)

    same_order = _orders_of(served).bool_op("&&")(_orders_of(later))
    same_words = served.c.outcome.in_(ANSWERS) & (_words_of(served_turn) == _words_of(later_turn))
    same_passage = served.c.citations.contains(func.jsonb_build_array(later.c.citations[0]))
    closest = func.jsonb_path_query_first(
        later_turn.c.steps, cast("$[*].result.articles[0]", JSONPATH)
    )
    none_is_close = (later.c.outcome != Outcome.SUGGESTED) & func.jsonb_path_exists(
        later_turn.c.steps, cast(f"$[*].result.relevance ? (@ < {UNRELATED})", JSONPATH)
    )
    same_article = ~none_is_close & served.c.citations.contains(
        func.jsonb_build_array(func.jsonb_build_object("article_id", closest))
    )
    # Here, a request that follows an answer about its order is the next step, not a repeat.
    declined_again = later.c.outcome.in_(ANSWERS) & (later.c.outcome == served.c.outcome)
    is_told_again = later.c.outcome.in_(_REPORTS) | declined_again
    # Nor is picking one order from a list of them.
    all_again = same_order & _orders_of(later).bool_op("@>")(_orders_of(served))
    here = is_told_again & or_(all_again, same_words, same_passage)
    elsewhere = (later.c.conversation_id != _C.id) & or_(
        same_order,
        same_words,
        same_passage,
        same_article,
        later_turn.c.handoff_reason.in_(_DISCONTENT),
    )
    again = (
        select(true())
        .select_from(served.join(served_turn, served_turn.c.id == served.c.turn_id))
        .join(later, later.c.position > served.c.position)
        .join(later_turn, later_turn.c.id == later.c.turn_id)
        .where(served.c.conversation_id == _C.id, served.c.outcome.in_(_SERVED))
        .where(later.c.conversation_id == func.any(func.array(this_and_the_next.scalar_subquery())))
        .where(later.c.outcome != Outcome.SMALLTALK, here | elsewhere)
        .correlate(conversations, _SAID)
    )
    # Most conversations are one question from someone who asks no other, and that is quick to see.
    wrote_more = (said.asked > 1) | theirs.where(other.c.id != _C.id).exists()
    return wrote_more & again.exists()


objected = _objected()
came_back = _came_back()
