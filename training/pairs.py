"""Pairs the examples' messages with the passages that a search would offer for them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from countersign_retriever.ranking.questions import without_pleasantries
from countersign_retriever.search.index import Passage
from countersign_retriever.search.vectors import embed_article
from countersign_runtime.models.embedding import Embedder
from training.examples import Examples, read_all


class Pair(NamedTuple):
    question: str
    passage: str
    answers: bool


def all_pairs(files: Sequence[Path], embedder: Embedder, first_headless: int) -> Iterator[Pair]:
    for examples, headings in read_all(files, first_headless):
        yield from pairs(examples, embedder, headings=headings)


def pairs(examples: Examples, embedder: Embedder, *, headings: bool) -> Iterator[Pair]:
    """Each message with its answer, if it has one, and with the nearest passage that is not."""
    passages, vectors = [], []
    for labelled in examples.articles:
        article = labelled.as_article(headings=headings)
        chunks, embedded = embed_article(embedder, article)
        passages += [Passage(article.id, article.title, None, chunk) for chunk in chunks]
        vectors += list(embedded)

    def nearest(question: str, among: list[int]) -> str:
        asked = embedder.embed([question.casefold()])[0]
        return passages[max(among, key=lambda row: np.dot(vectors[row], asked))].prose

    everything = list(range(len(passages)))
    for question in map(without_pleasantries, examples.unanswered):
        yield Pair(question, nearest(question, everything), answers=False)
    for section in (section for article in examples.articles for section in article.sections):
        right = section.places_in(passages)
        wrong = [n for n in everything if n not in right]
        for question in map(without_pleasantries, section.questions):
            yield Pair(question, nearest(question, wrong), answers=False)
            if len(right) == 1:
                yield Pair(question, passages[right[0]].prose, answers=True)
