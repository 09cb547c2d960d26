"""Cuts a help center into multiple-choice tests: which of these passages answers each message?"""

import random
from collections.abc import Iterator
from typing import NamedTuple

from countersign_retriever.articles.chunks import cut
from countersign_retriever.ranking.questions import without_pleasantries
from countersign_retriever.search.index import Passage
from training.examples import Examples

PARTS = 3


class Quiz(NamedTuple):
    passages: list[str]
    questions: list[str]
    answers: list[int]
    """The place of each question's passage, or the one after the last if it has none."""


def quizzes(examples: Examples, *, headings: bool) -> Iterator[Quiz]:
    """An article is never split, because its other sections are the likeliest wrong choices."""
    articles = random.sample(examples.articles, len(examples.articles))
    for part in range(PARTS):
        passages: list[Passage] = []
        asked: list[tuple[str, int]] = []
        for labelled in articles[part::PARTS]:
            article = labelled.as_article(headings=headings)
            own = [Passage(article.id, article.title, None, chunk) for chunk in cut(article)]
            for section in labelled.sections:
                if len(right := section.places_in(own)) == 1:
                    asked += [(text, len(passages) + right[0]) for text in section.questions]
            passages += own
        asked += [(text, len(passages)) for text in examples.unanswered[part::PARTS]]
        yield Quiz(
            [passage.prose for passage in passages],
            [without_pleasantries(text) for text, _ in asked],
            [answer for _, answer in asked],
        )
