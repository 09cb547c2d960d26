"""Replies to a turn that the help center may answer."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import structlog

from countersign_contracts.base import now
from countersign_contracts.conversation import (
    Embedding,
    Intent,
    QuestionClassified,
    ReplyReady,
    Step,
    Turn,
)
from countersign_contracts.language import speaking
from countersign_contracts.topology import RETRIEVER
from countersign_retriever.answering import replies
from countersign_retriever.answering.answers import Answer, quotation, sources_for_a_model
from countersign_retriever.answering.writer import Writer
from countersign_retriever.ranking.close_reading import CloseReader
from countersign_retriever.ranking.models.loading import load_models
from countersign_retriever.ranking.reranker import Reranker
from countersign_retriever.ranking.shortlist import Shortlist, Shortlister
from countersign_retriever.search.help_center import HelpCenter
from countersign_retriever.settings import AnswerSettings, RetrieverSettings
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.models.claude.calls import Failure
from countersign_runtime.models.claude.connection import claude_if_keyed
from countersign_runtime.models.embedding import Embedder
from countersign_runtime.models.local import ModelUnavailable
from countersign_runtime.service import Service
from countersign_runtime.telemetry.tracing import Stopwatch

log = structlog.get_logger(__name__)

# Together they end before the chat API stops waiting for the reply.
OUTAGE_PATIENCE = timedelta(seconds=4)
SEARCH_SECONDS = 15

TURNS_AT_ONCE = 256
"""A turn may spend seconds waiting for a model, and must not hold up the others."""


def add_answering(
    service: Service, help_center: HelpCenter, embedder: Embedder, settings: RetrieverSettings
) -> None:
    try:
        models = load_models(settings)
    except ModelUnavailable as error:
        log.warning("answering without the reranker", reason=str(error))
        models = None
    reranker = Reranker(*models) if models else None
    shortlister = Shortlister(help_center, CloseReader(embedder, reranker), settings.min_relevance)
    worder = None
    if claude := claude_if_keyed(settings):
        # Claude judges its passages itself, and the reranker reads only English.
        quick = Shortlister(help_center, CloseReader(embedder, None), settings.min_relevance)
        worder = Worder(quick, Writer(claude, settings))
        service.on_stop.append(claude.close)
    answerer = Answerer(shortlister, worder, settings)
    service.bus.on(QuestionClassified, answerer.answer, workers=TURNS_AT_ONCE)


class Worder(NamedTuple):
    """Claude, and the search that gives it passages."""

    shortlister: Shortlister
    writer: Writer


class Answerer:
    def __init__(
        self, shortlister: Shortlister, worder: Worder | None, settings: AnswerSettings
    ) -> None:
        self._shortlister, self._worder, self._settings = shortlister, worder, settings

    async def answer(self, event: QuestionClassified) -> ReplyReady | None:
        if now() >= event.turn.expires_at:
            return None  # the gateway has handed it to a person
        if event.question:
            turn = event.turn.model_copy(update={"text": event.question})
            event = event.model_copy(update={"turn": turn})
        with speaking(event.turn.language):
            if self._worder:
                ready = await self._word(self._worder, event)
            else:
                ready = await self._quote(event.turn, event)
        if event.reply_so_far:
            return ready.model_copy(update={"reply": event.reply_so_far.followed_by(ready.reply)})
        return ready

    async def _quote(self, turn: Turn, event: QuestionClassified) -> ReplyReady:
        turn, shortlists = await self._search(self._shortlister, turn, event.embedding)
        if not shortlists:
            return turn.answered(replies.search_unavailable())
        intent, shortlist = event.intent, shortlists[0]
        needed = replies.relevance_needed(intent, self._settings.min_relevance)
        if shortlist.relevance < needed:
            return turn.answered(replies.not_relevant(intent, shortlist, needed))
        return self._decide(turn, intent, shortlist, quotation(shortlist))

    async def _word(self, worder: Worder, event: QuestionClassified) -> ReplyReady:
        """Where Claude fails or is not asked, the turn goes as it would without a key."""
        turn, shortlists = await self._search(worder.shortlister, event.turn, event.embedding)
        if not shortlists:
            return turn.answered(replies.search_unavailable())
        intent, shortlist, sources = event.intent, shortlists[0], sources_for_a_model(shortlists)
        needed = replies.relevance_needed(intent, self._settings.min_relevance_with_model)
        if not sources or all(found.relevance < needed for found in shortlists):
            return await self._quote(event.turn, event)
        answer, steps = await worder.writer.write(turn, sources)
        turn = turn.after(*steps)
        if isinstance(answer, Failure):
            return await self._quote(turn, event)
        if answer is None:
            detail = "The model found no answer in the closest articles."
            return turn.answered(replies.no_answer(intent, shortlist, detail))
        return self._decide(turn, intent, shortlist, answer)

    async def _search(
        self, shortlister: Shortlister, turn: Turn, known: Embedding | None
    ) -> tuple[Turn, Sequence[Shortlist]]:
        """The turn with its search recorded. There are no shortlists if the search failed."""
        stopwatch = Stopwatch(RETRIEVER, "search")
        try:
            async with asyncio.timeout(SEARCH_SECONDS):
                shortlists = await shortlister.find(turn, known)
        except Exception as error:
            if isinstance(error, NotYet) and now() < turn.asked_at + OUTAGE_PATIENCE:
                raise
            cause = None if isinstance(error, NotYet | TimeoutError) else error
            log.error("search failed, handing off", reason=describe(error), exc_info=cause)
            return turn.after(stopwatch.step(error=type(error).__name__)), ()
        return turn.after(self._search_step(stopwatch, shortlists)), shortlists

    def _decide(
        self, turn: Turn, intent: Intent, shortlist: Shortlist, answer: Answer
    ) -> ReplyReady:
        stopwatch = Stopwatch(RETRIEVER, "answer_gate")
        reply = replies.reply_with(answer, intent, shortlist, self._settings)
        confidence = answer.confidence(intent)
        step = stopwatch.step(
            outcome=reply.outcome,
            confidence=round(confidence, 3),
            relevance=round(shortlist.relevance, 3),
            faithfulness=answer.faithfulness,
            uncertain=confidence < self._settings.sure_answer_confidence,
            failed_checks=list(answer.failed_checks),
        )
        return turn.answered(reply, step)

    def _search_step(self, stopwatch: Stopwatch, shortlists: Sequence[Shortlist]) -> Step:
        # By id alone: the title or the heading may be the instruction.
        dropped = sorted({passage.article_id for found in shortlists for passage in found.dropped})
        if dropped:
            log.warning("dropped passages that give instructions", articles=dropped)
        return stopwatch.step(
            model=self._shortlister.model,
            articles=shortlists[0].article_ids,
            relevance=round(shortlists[0].relevance, 3),
            reading=shortlists[0].reading,
            dropped=dropped,
        )
