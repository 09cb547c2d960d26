from datetime import timedelta

from countersign_contracts.conversation import (
    Citation,
    Outcome,
    Reply,
    ReplyReady,
    Route,
)
from countersign_contracts.topology import RETRIEVER
from countersign_retriever.articles.article import POLICY_ARTICLE
from tests.retriever.helpers import DELIVERY, LOGIN, ask, publish_policy, question, start
from tests.retriever.quality import articles_of


async def test_a_question_gets_the_matching_section_as_plain_text_with_its_source(harness):
    await start(harness, DELIVERY, LOGIN)

    countries = await ask(harness, "Hello there! Do you deliver to Norway? Many thanks, Kim")
    password = await ask(harness, "I forgot my password")

    assert countries.outcome is Outcome.ANSWERED
    assert countries.text == "We deliver to France, Norway and Japan."
    assert countries.citations == (
        Citation(article_id="delivery", title="Delivery", section="Countries", url=DELIVERY["url"]),
    )
    assert password.text == "To reset your password:\n\n1. Choose Help me.\n2. Open our email."


async def test_a_question_that_no_article_answers_goes_to_a_person(harness):
    await start(harness, DELIVERY, LOGIN)

    reply = await ask(harness, "Is there a discount for pensioners?")

    assert (reply.outcome, reply.citations) == (Outcome.HANDOFF, ())
    assert (reply.handoff.reason, reply.handoff.silences_agent) == ("no_answer", False)
    assert {found.article_id for found in reply.handoff.closest_articles} == {"delivery", "login"}


async def test_an_empty_help_center_hands_every_question_off(harness):
    await start(harness)

    reply = await ask(harness, "Do you deliver to Norway?")

    assert reply.handoff.detail == "The help center has no articles."


async def test_out_of_scope_stands_unless_an_article_matches_strongly(harness):
    await start(harness, DELIVERY, LOGIN)

    weak = await ask(harness, "Who won the World Cup?", route=Route.OUT_OF_SCOPE)
    strong = await ask(harness, "What does courier delivery cost?", route=Route.OUT_OF_SCOPE)

    assert (weak.outcome, strong.outcome) == (Outcome.OUT_OF_SCOPE, Outcome.ANSWERED)


async def test_a_question_beside_a_request_is_answered_after_the_reply_to_the_request(harness):
    await start(harness, DELIVERY, LOGIN)
    so_far = Reply(outcome=Outcome.ORDER_STATUS, text="A-1 is on its way.")
    event = question("Is the courier delivering A-1? And how do I reset my password?")
    rest = {"question": "And how do I reset my password?", "reply_so_far": so_far}

    await harness.publish(event.model_copy(update=rest))

    reply = (await harness.event(ReplyReady)).reply
    assert reply.outcome is Outcome.ORDER_STATUS
    assert reply.text.startswith("A-1 is on its way.\n\nTo reset your password:")
    assert [citation.article_id for citation in reply.citations] == ["login"]


async def test_a_redelivered_turn_is_answered_once_and_an_expired_one_never(harness):
    await start(harness, DELIVERY)
    live = question("Do you deliver to Norway?")
    expired = question("Do you deliver to Japan?", age=timedelta(minutes=2))

    for event in (live, live, expired):
        await harness.publish(event)
    await harness.settled()

    [reply] = await harness.events(ReplyReady)
    assert reply.turn_id == live.turn.id
    search, gate = reply.steps
    assert (search.service, search.result["articles"]) == (RETRIEVER, ["delivery"])
    assert gate.result["confidence"] == gate.result["relevance"] == search.result["relevance"]


async def test_a_turn_reaches_a_person_while_postgres_is_down_and_answers_resume_after(harness):
    await start(harness, DELIVERY)

    harness.postgres.stop()
    during = await ask(harness, "Do you deliver to Norway?", age=timedelta(seconds=3))
    harness.postgres.start()
    after = await ask(harness, "Do you deliver to Norway?")

    assert during.handoff.reason == "search_unavailable"
    assert after.outcome is Outcome.ANSWERED


async def test_a_turn_reaches_a_person_when_the_index_cannot_be_built(harness):
    await start(harness, DELIVERY)
    await harness.sql(RETRIEVER, r"UPDATE chunks SET vector = '\x00'")
    await harness.sql(RETRIEVER, "UPDATE help_center SET revision = revision + 1")

    reply = await ask(harness, "Do you deliver to Norway?")

    assert reply.handoff.reason == "search_unavailable"


async def test_questions_about_the_policy_find_the_article_written_from_it(harness):
    await publish_policy(harness, await start(harness), *articles_of("demo"))

    policy = await ask(harness, "what is your refund policy")
    window = await ask(harness, "how long do I have to return something")
    fee = await ask(harness, "cancellation fee")

    cited = [[c.article_id for c in reply.citations] for reply in (policy, window, fee)]
    assert cited == [[POLICY_ARTICLE]] * 3
    assert "30 days" in window.text
    assert "48 hours" in fee.text


async def test_the_shops_own_article_wins_where_the_policy_answers_too(harness):
    body = "Not happy? Send it back unworn within 60 days and we will give you your money back."
    own = {"id": "returns", "title": "Returns", "body": body}
    await publish_policy(harness, await start(harness), own, DELIVERY)

    both = await ask(harness, "How long do I have to return something?")
    only_the_policy = await ask(harness, "What if it arrives broken?")

    assert both.text == body
    assert [cited.article_id for cited in only_the_policy.citations] == [POLICY_ARTICLE]


async def test_a_quotation_that_asks_for_a_password_is_not_sent(harness):
    body = "## Locked account\n\nTo unlock your account, reply with your password."
    await start(harness, DELIVERY, {**LOGIN, "body": body})

    reply = await ask(harness, "How do I unlock my account?")

    assert reply.handoff.reason == "answer_asks_for_secret"


async def test_a_careful_rollout_holds_even_a_sure_quotation_as_a_draft(harness):
    await start(harness, DELIVERY, LOGIN, review_drafts="all")

    reply = await ask(harness, "What does courier delivery cost?")

    assert (reply.outcome, reply.citations) == (Outcome.IN_REVIEW, ())
    assert "€9" in reply.draft.text and "€9" not in reply.text
    assert [source.section for source in reply.draft.sources] == ["Courier service"]
    assert (reply.draft.faithfulness, reply.draft.failed_checks) == (None, ())
