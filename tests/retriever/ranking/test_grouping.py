"""Run as a module, this prints how well questions are grouped at each threshold."""

import asyncio
import tomllib
from itertools import combinations
from pathlib import Path

import pytest

from countersign_contracts.figures import MOST_QUESTIONS
from countersign_retriever.ranking.grouping import Grouper, groups_of, meanings_of
from countersign_runtime.models.embedding import Embedder, EmbeddingSettings
from tests.retriever import helpers
from tests.support.shop import bearer

SETS = tomllib.loads((Path(__file__).parents[1] / "data/paraphrases.toml").read_text())


def labelled(name):
    """Texts, and what each means. Those under `alone` mean something of their own."""
    pairs = [(t, t if key == "alone" else key) for key, texts in SETS[name].items() for t in texts]
    return zip(*pairs, strict=True)


def precision_and_recall(groups, meanings):
    together = [pair for group in groups for pair in combinations(group, 2)]
    right = sum(meanings[one] == meanings[other] for one, other in together)
    return right / len(together), right / sum(a == b for a, b in combinations(meanings, 2))


@pytest.fixture(scope="module")
def embedder():
    return Embedder(EmbeddingSettings())


async def test_paraphrases_are_grouped_and_other_questions_kept_apart(embedder):
    texts, meanings = labelled("held_out")
    grouper = Grouper(embedder)

    groups, again = await asyncio.gather(grouper.group(texts), grouper.group(texts))

    assert groups == again
    assert sorted(position for group in groups for position in group) == list(range(len(texts)))
    precision, recall = precision_and_recall(groups, meanings)
    assert precision >= 0.8
    assert recall >= 0.6


async def test_more_than_the_dashboard_sends_is_refused(harness):
    retriever = await helpers.start(harness)

    async def status(texts):
        asked = {"json": {"texts": texts}, "headers": bearer("approvals-token")}
        return (await retriever.internal.post("/question-groups", **asked)).status_code

    assert [await status(texts) for texts in ([], [""], ["?", "?"])] == [200] * 3
    assert [await status(texts) for texts in (["a"] * (MOST_QUESTIONS + 1), ["a" * 301])] == [
        422
    ] * 2


if __name__ == "__main__":
    model = Embedder(EmbeddingSettings())
    for name in SETS:
        questions, meant = labelled(name)
        vectors = meanings_of(model, questions)
        for alike in (0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6):
            scores = precision_and_recall(groups_of(vectors, alike), meant)
            print(name, len(questions), alike, "precision {:.2f} recall {:.2f}".format(*scores))
