"""The articles that a customer is offered when no passage is sure enough to quote."""

from collections.abc import Collection, Sequence

from countersign_contracts.conversation import (
    Choice,
    Citation,
    Intent,
    Outcome,
    PastMessage,
    Reply,
    Route,
    Speaker,
)
from countersign_contracts.language import _
from countersign_retriever.ranking.shortlist import Shortlist

MOST_SUGGESTED = 3
PLAUSIBLE, PLAUSIBLE_OUT_OF_SCOPE = 0.3, 0.45
"""Similarities. All but one in a hundred right passages reach the first."""


def plausible(
    shortlist: Shortlist, intent: Intent, quoted: Collection[Citation] = ()
) -> list[Citation]:
    least = PLAUSIBLE_OUT_OF_SCOPE if intent.route is Route.OUT_OF_SCOPE else PLAUSIBLE
    near = (hit.passage for hit in shortlist.hits if hit.similarity >= least)
    worth_it = [each.citation for each in near if each.chunk.excerpt]
    return [citation for citation in worth_it if citation not in quoted][:MOST_SUGGESTED]


def were_just_suggested(articles: Sequence[Citation], history: Sequence[PastMessage]) -> bool:
    replies = [message for message in history if message.role is not Speaker.CUSTOMER]
    if not replies or not articles:
        return False
    # Not by its outcome, since suggestions may have followed an answer or a request.
    listed = {c.article_id for c in replies[-1].citations if _line(c) in replies[-1].text}
    return {article.article_id for article in articles} <= listed


def suggesting(lead: str, articles: Sequence[Citation]) -> Reply:
    """The titles are in the text too, for channels that show no buttons."""
    parts = (
        lead,
        "\n".join(map(_line, articles)),
        _("If you would rather talk to a person, just say so."),
    )
    return Reply(
        outcome=Outcome.SUGGESTED,
        text="\n\n".join(filter(None, parts)),
        citations=tuple(articles),
        choices=(a_person(),),
    )


def a_person() -> Choice:
    return Choice(label=_("Talk to a person"))


def _line(citation: Citation) -> str:
    return f"- {': '.join(dict.fromkeys((citation.title, citation.section)))}"
