"""What the customer is told, given what the search found and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from countersign_contracts.conversation import (
    Citation,
    Draft,
    Handoff,
    Intent,
    Outcome,
    PastMessage,
    Priority,
    Reply,
    Route,
    Urgency,
    out_of_scope_text,
)
from countersign_contracts.language import _
from countersign_retriever.answering.answers import Answer
from countersign_retriever.answering.suggestions import plausible, suggesting, were_just_suggested
from countersign_retriever.ranking.shortlist import Shortlist
from countersign_retriever.settings import AnswerSettings

# The classifier doubted that the message was for this shop at all, so it takes more to answer.
OUT_OF_SCOPE_MARGIN = 0.1
CLOSEST_ARTICLES = 3
UPSET = 0.7
"""From this frustration on, a customer is not sent off to read."""


@dataclass(frozen=True)
class Replies:
    """To one turn."""

    intent: Intent
    history: Sequence[PastMessage]
    settings: AnswerSettings

    def relevance_needed(self, threshold: float) -> float:
        return threshold + (OUT_OF_SCOPE_MARGIN if self.intent.route is Route.OUT_OF_SCOPE else 0)

    def with_answer(self, answer: Answer, shortlist: Shortlist) -> Reply:
        """The second gate: the answer is sent, waits as a draft, or is held back."""
        settings = self.settings
        confidence, review = answer.confidence(self.intent), settings.review_drafts
        if failed := answer.failed_checks:
            if review != "none":
                return _in_review(answer, confidence)
            return self._unsure(failed[0], f"The answer failed: {', '.join(failed)}.", shortlist)
        if confidence < (needed := settings.min_answer_confidence):
            detail = f"The answer's confidence was {confidence:.2f}; it needs {needed:.2f}."
            handoff = self._unsure("low_answer_confidence", detail, shortlist)
            return self._suggestions_or(handoff, shortlist)
        is_sure = confidence >= settings.sure_answer_confidence
        if review == "all" or (review == "uncertain" and not is_sure):
            return _in_review(answer, confidence)
        citations = (Citation(**source.model_dump(exclude={"text"})) for source in answer.sources)
        return Reply(
            outcome=Outcome.ANSWERED, text=answer.text, citations=tuple(dict.fromkeys(citations))
        )

    def in_doubt(self, shortlist: Shortlist) -> Reply:
        return self._suggestions_or(self.no_answer(shortlist, self._too_far(shortlist)), shortlist)

    def about_the_rest(self, shortlist: Shortlist, quoted: Sequence[Citation]) -> Reply:
        """For a question that is left open beside one that was answered."""
        articles = plausible(shortlist, self.intent, quoted)
        if self._needs_a_person(articles):
            return self.no_answer(shortlist, self._too_far(shortlist))
        lead = (
            _("I'm not sure about your other question, but these articles may help:")
            if articles
            else _("I couldn't find an answer to your other question.")
        )
        return suggesting(lead, articles)

    def no_answer(self, shortlist: Shortlist, detail: str) -> Reply:
        if self.intent.route is Route.OUT_OF_SCOPE:
            return Reply(outcome=Outcome.OUT_OF_SCOPE, text=out_of_scope_text())
        if tampered := sorted({passage.article_id for passage in shortlist.dropped}):
            detail += f" Text that gives instructions was left out of: {', '.join(tampered)}."
        return Reply.handing_off(
            _(
                "I couldn't find that in our help center, so I've passed your question to our "
                "team. They will reply here, and you can ask me something else meanwhile."
            ),
            Handoff(reason="no_answer", detail=detail, closest_articles=_closest(shortlist)),
        )

    def _suggestions_or(self, otherwise: Reply, shortlist: Shortlist) -> Reply:
        articles = plausible(shortlist, self.intent)
        if not articles or self._needs_a_person(articles):
            return otherwise
        return suggesting(_("I'm not sure of the answer, but these articles may help:"), articles)

    def _needs_a_person(self, articles: Sequence[Citation]) -> bool:
        return (
            # A shop that checks doubtful answers would not have still more doubtful ones go unseen.
            self.settings.review_drafts != "none"
            or self.intent.frustration >= UPSET
            or self.intent.urgency is Urgency.HIGH
            or were_just_suggested(articles, self.history)
        )

    def _too_far(self, shortlist: Shortlist) -> str:
        if shortlist.hits:
            scored, needed = shortlist.relevance, self.relevance_needed(self.settings.min_relevance)
            return f"The closest article scored {scored:.2f}; an answer needs {needed:.2f}."
        if shortlist.dropped:
            return "No passage could be used."
        return "The help center has no articles."

    def _unsure(self, reason: str, detail: str, shortlist: Shortlist) -> Reply:
        priority = Priority.P2 if self.intent.urgency is Urgency.HIGH else Priority.P3
        closest = _closest(shortlist)
        return Reply.handing_off(
            _(
                "I'm not sure of the answer, so I've passed your question to our team. "
                "They will reply here, and you can ask me something else meanwhile."
            ),
            Handoff(reason=reason, priority=priority, detail=detail, closest_articles=closest),
        )


def search_unavailable() -> Reply:
    return Reply.handing_off(
        _(
            "I can't search our help center right now, so I've passed your question to our team. "
            "They will reply here."
        ),
        Handoff(reason="search_unavailable", detail="The retriever's log has the cause."),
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
