"""What the customer is told, given what the search found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from countersign_contracts.conversation import Handoff, Outcome, Reply, Route
from countersign_retriever.index import Hit

# The classifier doubted that the message was for this shop at all, so it takes more to answer.
OUT_OF_SCOPE_MARGIN = 0.05
CLOSEST_ARTICLES = 3

Reading = Literal["message", "follow_up", "question"]
"""What was searched for: the message, it and an earlier question, or only what it asks."""


@dataclass(frozen=True)
class Finding:
    hits: Sequence[Hit]
    relevance: float
    """Of the first hit."""
    reading: Reading

    @property
    def article_ids(self) -> list[str]:
        return [hit.passage.article_id for hit in self.hits]


def reply_to(route: Route, finding: Finding, min_relevance: float) -> Reply:
    doubted = route is Route.OUT_OF_SCOPE
    needed = min_relevance + (OUT_OF_SCOPE_MARGIN if doubted else 0)
    if finding.hits and finding.relevance >= needed:
        passage = finding.hits[0].passage
        return Reply(
            outcome=Outcome.ANSWERED, text=passage.chunk.excerpt, citations=(passage.citation,)
        )
    if doubted:
        return Reply(
            outcome=Outcome.OUT_OF_SCOPE,
            text="I can't help with that here. I can answer questions from our help center, "
            "look up your orders and start a refund.",
        )
    detail = (
        f"The closest article scored {finding.relevance:.2f}; an answer needs {needed:.2f}."
        if finding.hits
        else "The help center has no articles."
    )
    closest = tuple(hit.passage.citation for hit in finding.hits[:CLOSEST_ARTICLES])
    return Reply.handing_off(
        "I couldn't find that in our help center, so I've passed your question to our team. "
        "They will reply here, and you can ask me something else meanwhile.",
        Handoff(reason="no_answer", detail=detail, closest_articles=closest),
    )


def search_unavailable() -> Reply:
    return Reply.handing_off(
        "I can't search our help center right now, so I've passed your question to our team. "
        "They will reply here.",
        Handoff(reason="search_unavailable", detail="The retriever's log has the cause."),
    )
