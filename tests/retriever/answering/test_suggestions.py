import pytest

from countersign_contracts.conversation import Choice, Outcome, Route
from tests.retriever.helpers import DELIVERY, LOGIN, ask, converse, start

DOUBTFUL = "How much is delivery to Peru?"
PASSWORD = "How do I reset my password?"


async def test_a_doubtful_question_gets_the_nearest_articles_and_the_offer_of_a_person(harness):
    others = [{**DELIVERY, "id": f"delivery-{n}", "title": f"Delivery {n}"} for n in range(3)]
    await start(harness, DELIVERY, LOGIN, *others)

    reply = await ask(harness, DOUBTFUL)

    assert reply.outcome is Outcome.SUGGESTED
    assert reply.choices == (Choice(label="Talk to a person"),)
    assert len({cited.article_id for cited in reply.citations} - {"login"}) == 3
    assert all(cited.title in reply.text for cited in reply.citations)
    assert "€9" not in reply.text


async def test_the_same_suggestions_do_not_come_twice_running(harness):
    await start(harness, DELIVERY, LOGIN)

    again = await converse(harness, DOUBTFUL, "I asked what delivery to Peru costs")
    later = await converse(harness, DOUBTFUL, PASSWORD, DOUBTFUL)
    after_both = await converse(harness, f"{PASSWORD} {DOUBTFUL}", DOUBTFUL)

    assert [reply.outcome for reply in again] == ["suggested", "handoff"]
    assert [reply.outcome for reply in later] == ["suggested", "answered", "suggested"]
    assert [reply.outcome for reply in after_both] == ["answered", "handoff"]


async def test_naming_a_suggested_article_gets_its_text(harness):
    await start(harness, DELIVERY, LOGIN)

    suggested, picked = await converse(harness, DOUBTFUL, "delivery")

    assert (picked.outcome, picked.citations) == (Outcome.ANSWERED, suggested.citations[:1])


@pytest.mark.parametrize("mood", [{"frustration": 0.9}, {"urgency": "high"}])
async def test_a_customer_who_is_upset_or_in_a_hurry_gets_a_person_instead(harness, mood):
    await start(harness, DELIVERY, LOGIN)

    assert (await ask(harness, DOUBTFUL, **mood)).handoff.reason == "no_answer"


async def test_a_message_for_another_business_gets_no_suggestions(harness):
    await start(harness, DELIVERY, LOGIN)

    reply = await ask(harness, "What is the capital of Norway?", route=Route.OUT_OF_SCOPE)

    assert (reply.outcome, reply.citations) == (Outcome.OUT_OF_SCOPE, ())


async def test_one_question_is_answered_and_the_other_is_not_passed_over_in_silence(harness):
    await start(harness, DELIVERY, LOGIN)

    near = await ask(harness, f"{DOUBTFUL} {PASSWORD}")
    far = await ask(harness, f"{PASSWORD} Is there a discount for pensioners?")

    assert [cited.article_id for cited in near.citations] == ["login", "delivery"]
    assert [cited.article_id for cited in far.citations] == ["login"]
    for reply in (near, far):
        assert reply.outcome is Outcome.ANSWERED and reply.choices
        assert reply.text.startswith("To reset") and "your other question" in reply.text


async def test_a_shop_that_reviews_drafts_sees_doubtful_questions_and_both_answers(harness):
    await start(harness, DELIVERY, LOGIN, review_drafts="all")

    doubtful = await ask(harness, DOUBTFUL)
    double = await ask(harness, f"Do you deliver to Norway? {PASSWORD}")

    assert doubtful.handoff.closest_articles[0].article_id == "delivery"
    assert [source.article_id for source in double.draft.sources] == ["delivery", "login"]
    assert "Norway" in double.draft.text and "Help me" in double.draft.text
