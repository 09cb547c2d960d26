"""Whether the best passage is good enough to send. A wrong answer costs more than a handoff.

Nothing here uses a rank or a BM25 score: those mean something else in every help center.
"""

from collections.abc import Sequence

from countersign_retriever.index import Hit
from countersign_retriever.terms import terms

COVERAGE_WEIGHT = 0.3

RIVALS = 4
"""How many of the next-best articles show what a chance match looks like for this question."""
UNRELATED_SIMILARITY = 0.35
CROWDING_WEIGHT = 0.75

_SHORTEST_ROOT = 5


def relevance(question: str, hits: Sequence[Hit]) -> float:
    """Of the first hit, from 0 to 1."""
    if not hits or not hits[0].passage.chunk.excerpt:
        return 0.0
    best, *rivals = hits[: 1 + RIVALS]
    match = (1 - COVERAGE_WEIGHT) * best.similarity + COVERAGE_WEIGHT * coverage(question, best)
    # In a large help center something is always near, so the best must stand out from the rest.
    crowding = sum(hit.similarity for hit in rivals) / RIVALS - UNRELATED_SIMILARITY
    return max(0.0, match - CROWDING_WEIGHT * max(0.0, crowding))


def coverage(question: str, hit: Hit) -> float:
    """The share of the question's words that the customer would find in the answer."""
    if not (asked := set(terms(question))):
        return 0.0
    answered = set(terms(f"{hit.passage.searchable} {hit.passage.chunk.excerpt}"))
    return sum(term in answered or _shares_root(term, answered) for term in asked) / len(asked)


def _shares_root(term: str, others: set[str]) -> bool:
    """The stemmer keeps "deliver" from "delivery", and "clean" from "cleaner"."""
    return (
        len(term) >= _SHORTEST_ROOT
        and term.isalpha()
        and any(
            other.startswith(term) or (len(other) >= _SHORTEST_ROOT and term.startswith(other))
            for other in others
        )
    )
