"""Asks a help center its questions. They and their labels are model-written."""

import json
from collections import Counter
from pathlib import Path

import countersign_cli
from countersign_contracts.conversation import ReplyReady
from countersign_retriever.articles.readers.files import read_articles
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
    if is_right:
        return "right"
    return "wrong section" if cited.article_id in row["gold"] else "wrong article"


async def assert_quality(harness, name, least_right, most_mistakes):
    articles = DEMO if name == "demo" else DATA / f"{name.removesuffix('_chatty')}_articles.jsonl"
    questions = f"{name}_questions.jsonl"
    await start(harness, *(article.model_dump() for article in read_articles(articles).articles))
    rows = [json.loads(line) for line in (DATA / questions).read_text("utf-8").splitlines()]
    events = []

    # A few at a time, or on a busy machine some would not be reranked.
    for first in range(0, len(rows), 6):
        for row in rows[first : first + 6]:
            events.append(question(row["question"]))
            await harness.publish(events[-1])
        await harness.settled()

    replies = {ready.turn_id: ready.reply for ready in await harness.events(ReplyReady)}
    tally = Counter(
        verdict(row, replies[event.turn.id]) for row, event in zip(rows, events, strict=True)
    )
    print(questions, dict(tally))
    assert tally["right"] >= least_right, tally
    mistakes = ("wrong section", "wrong article", "should not have answered")
    assert sum(tally[kind] for kind in mistakes) <= most_mistakes, tally
