"""Follow-ups, double questions, the policy and other languages. `pytest -s` prints the figures.

The conversations and their labels are model-written. For each question of the last message, a label
lists the sections that answer it, or none if nothing does.
"""

import json
from collections import Counter

import pytest

from countersign_contracts.conversation import Outcome
from countersign_contracts.language import ENGLISH, LANGUAGES
from tests.retriever.helpers import DELIVERY, LOGIN, converse, publish_policy, start
from tests.retriever.quality import DATA, articles_of, quotations


def conversations(name, help_center):
    rows = map(json.loads, (DATA / f"{name}.jsonl").read_text("utf-8").splitlines())
    return [row for row in rows if row["help_center"] == help_center]


def verdict(wanted, reply):
    quoted = {citation.section for citation in quotations(reply)}
    if quoted - {section for sections in wanted for section in sections}:
        return "wrong"
    return "right" if all(quoted & set(sections) for sections in wanted if sections) else "open"


async def tally_of(harness, rows, **details):
    tally = Counter()
    for row in rows:
        *_, reply = await converse(harness, *row["say"], **details)
        tally[judged := verdict(row["sections"], reply)] += 1
        if judged != "right":
            print(judged, row["say"], [citation.section for citation in reply.citations])
    print(dict(tally))
    return tally


@pytest.mark.parametrize(
    ("name", "least_right"), [("demo", 33), ("vet", 9), ("ferry", 6), ("bike_share", 4)]
)
async def test_follow_ups_keep_their_subject_and_two_questions_get_two_answers(
    harness, name, least_right
):
    await start(harness, *articles_of(name))

    tally = await tally_of(harness, conversations("follow_ups", name))

    assert tally["right"] >= least_right and not tally["wrong"], tally


async def test_the_policy_answers_what_the_help_center_does_not(harness):
    await publish_policy(harness, await start(harness), DELIVERY, LOGIN)

    tally = await tally_of(harness, conversations("policy", "policy"))

    assert tally["right"] >= 27 and not tally["wrong"], tally


@pytest.mark.parametrize("language", ["es", "de", "fr"])
async def test_a_help_center_in_the_customers_language_answers(harness, language):
    await start(harness, *articles_of(language))

    tally = await tally_of(harness, conversations("other_languages", language), language=language)

    assert tally["right"] >= 8 and not tally["wrong"], tally


async def test_an_english_help_center_is_not_quoted_for_another_language(harness):
    await start(harness, *articles_of("demo"))

    for language in set(LANGUAGES) - {ENGLISH}:
        for row in conversations("other_languages", language):
            *_, reply = await converse(harness, *row["say"], language=language)

            assert reply.outcome is not Outcome.ANSWERED, row
