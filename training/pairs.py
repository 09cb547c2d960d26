"""Pairs the examples' messages with the passages that a search would offer for them."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from countersign_contracts.base import Frozen
from countersign_retriever.articles import Article
from countersign_retriever.index import Passage
from countersign_retriever.questions import without_pleasantries
from countersign_retriever.vectors import embed_article
from countersign_runtime.embedding import Embedder

HELP_CENTERS = sorted((Path(__file__).parent / "help_centers").glob("*.toml"))
HEADLESS_EVERY = 5
"""Many shops write no headings, so some of these help centers are read without theirs."""


class Section(Frozen):
    heading: str
    text: str
    questions: list[str]


class LabelledArticle(Frozen):
    title: str
    sections: list[Section]

    def as_article(self, *, headings: bool) -> Article:
        parts = (f"## {s.heading}\n{s.text}" if headings else s.text for s in self.sections)
        return Article(id=self.title, title=self.title, body="\n\n".join(parts))


class Examples(Frozen):
    articles: list[LabelledArticle]
    unanswered: list[str]


class Pair(NamedTuple):
    question: str
    passage: str
    answers: bool


def all_pairs(embedder: Embedder, first_headless: int) -> Iterator[Pair]:
    for number, path in enumerate(HELP_CENTERS):
        yield from pairs(read(path), embedder, headings=number % HEADLESS_EVERY != first_headless)


def read(path: Path) -> Examples:
    return Examples.model_validate(tomllib.loads(path.read_text("utf-8")))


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
        lines = [line for line in section.text.splitlines() if line.strip()]
        right = [n for n in everything if any(line in passages[n].chunk.text for line in lines)]
        wrong = [n for n in everything if n not in right]
        for question in map(without_pleasantries, section.questions):
            yield Pair(question, nearest(question, wrong), answers=False)
            if len(right) == 1:  # of a section that was cut in two, either half may answer
                yield Pair(question, passages[right[0]].prose, answers=True)
