"""Whether the best passage is good enough to send. A wrong answer costs more than a handoff."""

from countersign_retriever.index import Hit
from countersign_retriever.terms import terms

COVERAGE_WEIGHT = 0.3


def coverage(question: str, hit: Hit) -> float:
    """The share of the question's words that the customer would find in the answer."""
    asked = set(terms(question))
    answered = set(terms(f"{hit.passage.searchable} {hit.passage.chunk.excerpt}"))
    return len(asked & answered) / len(asked) if asked else 0.0


def relevance(question: str, hit: Hit) -> float:
    """From 0 to 1. Only the question and the passage count, so it holds at any size."""
    if not hit.passage.chunk.excerpt:
        return 0.0
    meaning = max(hit.similarity, 0.0)
    return (1 - COVERAGE_WEIGHT) * meaning + COVERAGE_WEIGHT * coverage(question, hit)
