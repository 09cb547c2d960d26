"""Whether the best passage is good enough to send. A wrong answer costs more than a doubt.

Nothing here uses a rank or a BM25 score: those mean something else in every help center.
"""

from collections.abc import Sequence, Set
from functools import lru_cache
from math import exp, inf, log
from typing import NamedTuple

from countersign_retriever.search.index import RIVALS, Hit, Passage
from countersign_retriever.search.terms import terms

NEARBY_CREDIT = 0.5
"""For a word that the answer lacks but the text around it has: often a synonym."""

# Log-odds, from a logistic regression on the development sets (docs/answers.md). Then made stricter
# by hand for short questions and crowded help centers, where its mistakes were wrong answers.
BIAS = -9.75
SIMILARITY, COVERAGE, LENGTH = 19.3, 2.0, 1.7
NEAREST_RIVAL, CROWDING = -7.2, -20.0

CHANCE_SIMILARITY = 0.2
"""Assumed of a rival, or a help center of one article would seem to answer anything."""
UNRELATED_SIMILARITY = 0.35
LONG_QUESTION_TERMS = 8

_SHORTEST_ROOT, _LONGEST_ROOT = 5, 20


class Candidate(NamedTuple):
    hits: Sequence[Hit]
    odds: float
    """The log-odds that the first hit answers."""

    @property
    def relevance(self) -> float:
        """From 0 to 1."""
        return 1 / (1 + exp(-self.odds))


def first_opinion(question: str, hits: Sequence[Hit]) -> Candidate:
    if not hits or not hits[0].passage.chunk.excerpt:
        return Candidate(hits, -inf)
    best, *rivals = (hit.similarity for hit in hits[: 1 + RIVALS])
    odds = (
        BIAS
        + SIMILARITY * best
        + COVERAGE * coverage(question, hits)
        # A chatty question is less like any passage, including the right one.
        + LENGTH * log(min(len(set(terms(question))), LONG_QUESTION_TERMS) or 1)
        + NEAREST_RIVAL * max([CHANCE_SIMILARITY, *rivals])
        + CROWDING * crowding(hits)
    )
    return Candidate(hits, odds)


def crowding(hits: Sequence[Hit]) -> float:
    """In a large help center something is always near, so the best must stand out."""
    rivals = sum(hit.similarity for hit in hits[1 : 1 + RIVALS]) / RIVALS
    return max(0.0, rivals - UNRELATED_SIMILARITY)


def coverage(question: str, hits: Sequence[Hit]) -> float:
    """How much of the question's wording the first hit has, from 0 to 1."""
    if not (asked := set(terms(question))):
        return 0.0
    best, *rivals = hits[: 1 + RIVALS]
    answer = _terms_of(best.passage, best.passage.chunk.excerpt)
    nearby = {term for passage in best.neighbours for term in _terms_of(passage)}
    others = [_terms_of(rival.passage) for rival in rivals]

    def credit(term: str) -> float:
        return 1 if _is_among(term, answer) else NEARBY_CREDIT * _is_among(term, nearby)

    def weight(term: str) -> float:
        """A word that the rivals have too, like "bike" at a bike shop, is weak evidence."""
        return 1 / (1 + sum(_is_among(term, other) for other in others) / 2)

    weights = {term: weight(term) for term in asked}
    return sum(credit(term) * weights[term] for term in asked) / sum(weights.values())


@lru_cache(maxsize=1024)
def _terms_of(passage: Passage, more: str = "") -> frozenset[str]:
    return frozenset(terms(f"{passage.searchable} {more}"))


def _is_among(term: str, others: Set[str]) -> bool:
    if term in others:
        return True
    if len(term) < _SHORTEST_ROOT or not term.isalpha():
        return False
    # The stemmer keeps "deliver" from "delivery", and "clean" from "cleaner".
    roots = (term[:length] for length in range(_SHORTEST_ROOT, min(len(term), _LONGEST_ROOT)))
    return not others.isdisjoint(roots) or any(other.startswith(term) for other in others)
