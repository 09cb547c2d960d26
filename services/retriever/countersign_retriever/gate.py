"""Whether the best passage is good enough to send. A wrong answer costs more than a handoff.

Nothing here uses a rank or a BM25 score: those mean something else in every help center.
"""

from collections.abc import Sequence

from countersign_retriever.index import Hit
from countersign_retriever.terms import terms

COVERAGE_WEIGHT = 0.3
NEARBY_CREDIT = 0.5
"""For a word that the answer lacks but the text around it has: often a synonym."""

RIVALS = 4
"""How many of the next-best articles show what a chance match looks like for this question."""
UNRELATED_SIMILARITY = 0.35
CROWDING_WEIGHT = 0.75

_SHORTEST_ROOT, _LONGEST_ROOT = 5, 20


def relevance(question: str, hits: Sequence[Hit]) -> float:
    """Of the first hit, from 0 to 1."""
    if not hits or not hits[0].passage.chunk.excerpt:
        return 0.0
    best, *rivals = hits[: 1 + RIVALS]
    match = (1 - COVERAGE_WEIGHT) * best.similarity + COVERAGE_WEIGHT * coverage(question, hits)
    # In a large help center something is always near, so the best must stand out from the rest.
    crowding = sum(hit.similarity for hit in rivals) / RIVALS - UNRELATED_SIMILARITY
    return max(0.0, match - CROWDING_WEIGHT * max(0.0, crowding))


def coverage(question: str, hits: Sequence[Hit]) -> float:
    """How much of the question's wording the first hit has, from 0 to 1."""
    if not (asked := set(terms(question))):
        return 0.0
    best, *rivals = hits[: 1 + RIVALS]
    answer = set(terms(f"{best.passage.searchable} {best.passage.chunk.excerpt}"))
    nearby = {term for passage in best.neighbours for term in terms(passage.searchable)}
    others = [set(terms(rival.passage.searchable)) for rival in rivals]

    def credit(term: str) -> float:
        return 1 if _is_among(term, answer) else NEARBY_CREDIT * _is_among(term, nearby)

    def weight(term: str) -> float:
        """A word that the rivals have too, like "bike" at a bike shop, is weak evidence."""
        return 1 / (1 + sum(_is_among(term, other) for other in others) / 2)

    weights = {term: weight(term) for term in asked}
    return sum(credit(term) * weights[term] for term in asked) / sum(weights.values())


def _is_among(term: str, others: set[str]) -> bool:
    if term in others:
        return True
    if len(term) < _SHORTEST_ROOT or not term.isalpha():
        return False
    # The stemmer keeps "deliver" from "delivery", and "clean" from "cleaner".
    roots = (term[:length] for length in range(_SHORTEST_ROOT, min(len(term), _LONGEST_ROOT)))
    return not others.isdisjoint(roots) or any(other.startswith(term) for other in others)
