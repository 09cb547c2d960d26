"""Replies to a turn that the help center may answer."""

import asyncio
from datetime import timedelta

import structlog

from countersign_contracts.base import now
from countersign_contracts.conversation import QuestionClassified, ReplyReady, Turn
from countersign_contracts.topology import RETRIEVER
from countersign_retriever.gate import coverage, relevance
from countersign_retriever.help_center import HelpCenter
from countersign_retriever.questions import with_context, without_pleasantries
from countersign_retriever.replies import Finding, reply_to, search_unavailable
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.tracing import Stopwatch

log = structlog.get_logger(__name__)

# Together they end before the chat API stops waiting for the reply.
OUTAGE_PATIENCE = timedelta(seconds=4)
SEARCH_SECONDS = 15

FOLLOW_UP_COVERAGE = 0.5


class Answerer:
    def __init__(self, help_center: HelpCenter, min_relevance: float) -> None:
        self._help_center, self._min_relevance = help_center, min_relevance

    async def answer(self, event: QuestionClassified) -> ReplyReady | None:
        turn = event.turn
        if now() >= turn.expires_at:
            return None  # the gateway has handed it to a person
        stopwatch = Stopwatch(RETRIEVER, "search")
        try:
            async with asyncio.timeout(SEARCH_SECONDS):
                finding = await self._find(turn)
        except Exception as error:
            if isinstance(error, NotYet) and now() < turn.asked_at + OUTAGE_PATIENCE:
                raise
            cause = None if isinstance(error, NotYet | TimeoutError) else error
            log.error("search failed, handing off", reason=describe(error), exc_info=cause)
            return turn.answered(search_unavailable(), stopwatch.step(error=type(error).__name__))
        step = stopwatch.step(
            model=self._help_center.model,
            articles=[hit.passage.article_id for hit in finding.hits],
            relevance=round(finding.relevance, 3),
            follows_up=finding.follows_up,
        )
        return turn.answered(reply_to(event.intent.route, finding, self._min_relevance), step)

    async def _find(self, turn: Turn) -> Finding:
        question = without_pleasantries(turn.text)
        if joined := with_context(question, turn.history):
            hits = await self._help_center.search(joined)
            # The earlier question alone would pass the gate, and be answered a second time.
            if hits and coverage(question, hits[0]) >= FOLLOW_UP_COVERAGE:
                score = relevance(joined, hits[0])
                if score >= self._min_relevance:
                    return Finding(hits, score, follows_up=True)
        hits = await self._help_center.search(question)
        return Finding(hits, relevance(question, hits[0]) if hits else 0.0)
