"""Questions and labels are model-written. `pytest -s` prints the figures that the docs give."""

import json
from collections import Counter
from pathlib import Path

import pytest

import countersign_cli
from countersign_contracts.conversation import ReplyReady
from countersign_retriever.readers.files import read_articles
from tests.retriever.helpers import question, start

DATA = Path(__file__).parent / "data"
DEMO = Path(countersign_cli.__file__).parent / "demo" / "articles"


def verdict(gold, reply):
    cited = [citation.article_id for citation in reply.citations]
    if not gold:
        return "should not have answered" if cited else "rightly handed off"
    if not cited:
        return "handed off"
    return "right article" if cited[0] in gold else "wrong article"


@pytest.mark.parametrize(
    ("articles", "questions"),
    [
        pytest.param(DEMO, "demo_questions.jsonl", id="demo"),
        pytest.param(DATA / "bike_share_articles.jsonl", "bike_share_questions.jsonl", id="bikes"),
        # Never tune on this one: it shows how the defaults do on a help center they have not seen.
        pytest.param(DATA / "payroll_articles.jsonl", "payroll_questions.jsonl", id="unseen"),
    ],
)
async def test_the_default_gate_answers_most_questions_and_few_wrongly(
    harness, articles, questions
):
    await start(harness, *(article.model_dump() for article in read_articles(articles).articles))
    rows = [json.loads(line) for line in (DATA / questions).read_text("utf-8").splitlines()]
    events = [question(row["question"]) for row in rows]

    for event in events:
        await harness.publish(event)
    await harness.settled()

    replies = {ready.turn_id: ready.reply for ready in await harness.events(ReplyReady)}
    tally = Counter(
        verdict(row["gold"], replies[event.turn.id])
        for row, event in zip(rows, events, strict=True)
    )
    print(questions, dict(tally))
    assert tally["right article"] >= 0.6 * sum(bool(row["gold"]) for row in rows)
    assert tally["wrong article"] + tally["should not have answered"] <= 0.05 * len(rows)
