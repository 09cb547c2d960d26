"""Replies to a turn that the help center may answer."""

import asyncio
from datetime import timedelta

import structlog

from countersign_contracts.base import now
from countersign_contracts.conversation import QuestionClassified, ReplyReady, Turn
from countersign_contracts.topology import RETRIEVER
from countersign_retriever.gate import coverage, relevance
from countersign_retriever.help_center import HelpCenter
from countersign_retriever.questions import with_context, without_pleasantries, without_story
from countersign_retriever.replies import Finding, Reading, reply_to, search_unavailable
from countersign_retriever.settings import RetrieverSettings
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.service import Service
from countersign_runtime.tracing import Stopwatch

log = structlog.get_logger(__name__)

# Together they end before the chat API stops waiting for the reply.
OUTAGE_PATIENCE = timedelta(seconds=4)
SEARCH_SECONDS = 15

FOLLOW_UP_COVERAGE = 0.5


def add_answering(service: Service, help_center: HelpCenter, settings: RetrieverSettings) -> None:
    service.bus.on(QuestionClassified, Answerer(help_center, settings.min_relevance).answer)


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
            articles=finding.article_ids,
            relevance=round(finding.relevance, 3),
            reading=finding.reading,
        )
        return turn.answered(reply_to(event.intent.route, finding, self._min_relevance), step)

    async def _find(self, turn: Turn) -> Finding:
        """The first reading of the message that passes the gate, or else the message's own."""
        question = without_pleasantries(turn.text)
        if joined := with_context(question, turn.history):
            found = await self._search(joined, "follow_up")
            # The earlier question alone would pass the gate, and be answered a second time.
            if self._passes(found) and coverage(question, found.hits) > FOLLOW_UP_COVERAGE:
                return found
        whole = await self._search(question, "message")
        if not self._passes(whole) and (asked := without_story(question)):
            found = await self._search(asked, "question")
            # The story may be what the question is about, so it must point to the same article.
            if self._passes(found) and found.article_ids[:1] == whole.article_ids[:1]:
                return found
        return whole

    async def _search(self, text: str, reading: Reading) -> Finding:
        hits = await self._help_center.search(text)
        return Finding(hits, relevance(text, hits), reading)

    def _passes(self, finding: Finding) -> bool:
        return finding.relevance >= self._min_relevance
