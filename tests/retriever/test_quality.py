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


def verdict(row, reply):
    if not row["gold"]:
        return "should not have answered" if reply.citations else "rightly handed off"
    if not reply.citations:
        return "handed off"
    [cited] = reply.citations
    is_right = cited.article_id in row["gold"] and row.get("section") in (None, cited.section)
    return "right" if is_right else "wrong"


@pytest.mark.parametrize(
    ("name", "least_right", "most_mistakes"),
    [
        ("demo", 47, 2),
        ("bike_share", 23, 0),
        ("bike_share_chatty", 8, 0),
        ("payroll", 24, 0),
        ("payroll_chatty", 8, 0),
        ("vet", 31, 1),
        # Never tune on this one: it shows how the defaults do on a help center they have not seen.
        ("storage", 26, 1),
    ],
)
async def test_the_default_gate_answers_most_questions_and_few_wrongly(
    harness, name, least_right, most_mistakes
):
    articles = DEMO if name == "demo" else DATA / f"{name.removesuffix('_chatty')}_articles.jsonl"
    questions = f"{name}_questions.jsonl"
    await start(harness, *(article.model_dump() for article in read_articles(articles).articles))
    rows = [json.loads(line) for line in (DATA / questions).read_text("utf-8").splitlines()]
    events = [question(row["question"]) for row in rows]

    for event in events:
        await harness.publish(event)
    await harness.settled()

    replies = {ready.turn_id: ready.reply for ready in await harness.events(ReplyReady)}
    tally = Counter(
        verdict(row, replies[event.turn.id]) for row, event in zip(rows, events, strict=True)
    )
    print(questions, dict(tally))
    assert tally["right"] >= least_right
    assert tally["wrong"] + tally["should not have answered"] <= most_mistakes
