"""What the customer is told, given what the search found and what came of it."""

from countersign_contracts.conversation import (
    Citation,
    Draft,
    Handoff,
    Intent,
    Outcome,
    Priority,
    Reply,
    Route,
    Urgency,
    out_of_scope_text,
)
from countersign_contracts.language import _
from countersign_retriever.answering.answers import Answer
from countersign_retriever.ranking.shortlist import Shortlist
from countersign_retriever.settings import AnswerSettings

# The classifier doubted that the message was for this shop at all, so it takes more to answer.
OUT_OF_SCOPE_MARGIN = 0.1
CLOSEST_ARTICLES = 3


def relevance_needed(intent: Intent, threshold: float) -> float:
    return threshold + (OUT_OF_SCOPE_MARGIN if intent.route is Route.OUT_OF_SCOPE else 0)


def reply_with(
    answer: Answer, intent: Intent, shortlist: Shortlist, settings: AnswerSettings
) -> Reply:
    """The second gate: the answer is sent, waits as a draft, or gives way to a person."""
    confidence, review = answer.confidence(intent), settings.review_drafts
    if failed := answer.failed_checks:
        if review != "none":
            return _in_review(answer, confidence)
        return _unsure(failed[0], f"The answer failed: {', '.join(failed)}.", intent, shortlist)
    if confidence < (needed := settings.min_answer_confidence):
        detail = f"The answer's confidence was {confidence:.2f}; it needs {needed:.2f}."
        return _unsure("low_answer_confidence", detail, intent, shortlist)
    if review == "all" or (review == "uncertain" and confidence < settings.sure_answer_confidence):
        return _in_review(answer, confidence)
    citations = (Citation(**source.model_dump(exclude={"text"})) for source in answer.sources)
    return Reply(
        outcome=Outcome.ANSWERED, text=answer.text, citations=tuple(dict.fromkeys(citations))
    )


def not_relevant(intent: Intent, shortlist: Shortlist, needed: float) -> Reply:
    detail = f"The closest article scored {shortlist.relevance:.2f}; an answer needs {needed:.2f}."
    if not shortlist.hits:
        detail = (
            "No passage could be used." if shortlist.dropped else "The help center has no articles."
        )
    return no_answer(intent, shortlist, detail)


def no_answer(intent: Intent, shortlist: Shortlist, detail: str) -> Reply:
    if intent.route is Route.OUT_OF_SCOPE:
        return Reply(outcome=Outcome.OUT_OF_SCOPE, text=out_of_scope_text())
    if tampered := sorted({passage.article_id for passage in shortlist.dropped}):
        detail += f" Text that gives instructions was left out of: {', '.join(tampered)}."
    return Reply.handing_off(
        _(
            "I couldn't find that in our help center, so I've passed your question to our team. "
            "They will reply here, and you can ask me something else meanwhile."
        ),
        Handoff(reason="no_answer", detail=detail, closest_articles=_closest(shortlist)),
    )


def search_unavailable() -> Reply:
    return Reply.handing_off(
        _(
            "I can't search our help center right now, so I've passed your question to our team. "
            "They will reply here."
        ),
        Handoff(reason="search_unavailable", detail="The retriever's log has the cause."),
    )


def _unsure(reason: str, detail: str, intent: Intent, shortlist: Shortlist) -> Reply:
    priority = Priority.P2 if intent.urgency is Urgency.HIGH else Priority.P3
    return Reply.handing_off(
        _(
            "I'm not sure of the answer, so I've passed your question to our team. "
            "They will reply here, and you can ask me something else meanwhile."
        ),
        Handoff(
            reason=reason, priority=priority, detail=detail, closest_articles=_closest(shortlist)
        ),
    )


def _in_review(answer: Answer, confidence: float) -> Reply:
    return Reply(
        outcome=Outcome.IN_REVIEW,
        text=_("Someone on our team is checking the answer. It will appear here."),
        draft=Draft(
            text=answer.text,
            sources=answer.sources,
            confidence=confidence,
            faithfulness=answer.faithfulness,
            failed_checks=answer.failed_checks,
        ),
    )


def _closest(shortlist: Shortlist) -> tuple[Citation, ...]:
    return tuple(hit.passage.citation for hit in shortlist.hits[:CLOSEST_ARTICLES])
