"""Asks a help center its questions. They and their labels are model-written."""

import json
from collections import Counter
from pathlib import Path

from countersign_contracts.conversation import ReplyReady
from countersign_retriever.articles.readers.files import read_articles
from tests.retriever.helpers import DEMO, question, start

DATA = Path(__file__).parent / "data"


def articles_of(name):
    path = (
        DEMO / "articles"
        if name == "demo"
        else DATA / f"{name.removesuffix('_chatty')}_articles.jsonl"
    )
    return [article.model_dump() for article in read_articles(path).articles]


def quotations(reply):
    """Its citations, without any that it only lists as suggestions."""
    lines = reply.text.splitlines()
    return [
        cited
        for cited in reply.citations
        if not {f"- {cited.title}", f"- {cited.title}: {cited.section}"}.intersection(lines)
    ]


def verdict(row, reply):
    if not (quoted := quotations(reply)):
        if not row["gold"]:
            return "rightly not answered"
        suggested = any(cited.article_id in row["gold"] for cited in reply.citations)
        return "suggested" if suggested else "missed"
    if not row["gold"]:
        return "should not have answered"
    if any(cited.article_id not in row["gold"] for cited in quoted):
        return "wrong article"
    return "right" if row.get("section") in (None, quoted[0].section) else "wrong section"


async def assert_quality(harness, name, least_right, most_mistakes):
    questions = f"{name}_questions.jsonl"
    await start(harness, *articles_of(name))
    rows = [json.loads(line) for line in (DATA / questions).read_text("utf-8").splitlines()]
    events = []

    # A few at a time, or on a busy machine some would not be reranked.
    for first in range(0, len(rows), 3):
        for row in rows[first : first + 3]:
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
    assert tally["missed"] <= 0.1 * sum(bool(row["gold"]) for row in rows), tally
