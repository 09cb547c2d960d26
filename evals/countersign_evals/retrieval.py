"""Ranks the cases' opening questions by keyword, by vector and by both."""

from collections.abc import Sequence
from typing import get_args

from countersign_cli.client import Stack
from countersign_contracts.topology import RETRIEVER
from countersign_evals.cases import Case, Expected
from countersign_evals.figures import Figure, resampled, share
from countersign_retriever.search.index import Ranking

DEPTH = 4

Scores = dict[str, Figure | None]
Found = list[tuple[str, str]]
"""Articles, best first, each with its best section."""


def compare_rankings(stack: Stack, cases: Sequence[Case]) -> dict[str, Scores]:
    questions = [case.turns[0] for case in cases if case.turns[0].cites]

    def search(question: Expected, ranking: Ranking) -> Found:
        request = {"text": question.say, "ranking": ranking}
        found = stack.call(RETRIEVER, "POST", "/articles/search", json=request)
        return list(zip(found["articles"], found["sections"], strict=True))

    return {
        ranking: score([(question, search(question, ranking)) for question in questions])
        for ranking in get_args(Ranking)
    }


def score(searches: Sequence[tuple[Expected, Found]]) -> Scores:
    reciprocals, sections = [], []
    for question, found in searches:
        right = {source.partition("#")[0] for source in question.cites}
        ranks = (rank for rank, (id, _) in enumerate(found[:DEPTH], 1) if id in right)
        reciprocals.append(next((1 / rank for rank in ranks), 0))
        sections.append(any(question.is_source(*place) for place in found[:DEPTH]))
    return {
        "hit_at_1": share(reciprocal == 1 for reciprocal in reciprocals),
        "hit_at_4": share(reciprocals),
        "section_hit_at_4": share(sections),
        "mrr": resampled(reciprocals, "score"),
    }
