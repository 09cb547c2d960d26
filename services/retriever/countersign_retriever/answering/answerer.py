"""Replies to a turn that the help center may answer."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

import structlog

from countersign_contracts.base import now
from countersign_contracts.conversation import Outcome, Reply, ReplyReady, Step, Turn
from countersign_contracts.dispatch import QuestionClassified
from countersign_contracts.language import speaking
from countersign_contracts.topology import RETRIEVER
from countersign_retriever.answering.answers import Answer, quotation, sources_for_a_model
from countersign_retriever.answering.replies import Replies, search_unavailable
from countersign_retriever.answering.suggestions import a_person
from countersign_retriever.answering.writer import Writer
from countersign_retriever.ranking.readings import Readings
from countersign_retriever.ranking.shortlist import Shortlist
from countersign_retriever.settings import AnswerSettings, RetrieverSettings
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.models.claude.calls import Failure
from countersign_runtime.models.claude.connection import claude_if_keyed
from countersign_runtime.service import Service
from countersign_runtime.telemetry.tracing import Stopwatch

log = structlog.get_logger(__name__)

# Together they end before the chat API stops waiting for the reply.
OUTAGE_PATIENCE = timedelta(seconds=4)
SEARCH_SECONDS = 15

TURNS_AT_ONCE = 256
"""A turn may spend seconds waiting for a model, and must not hold up the others."""


def add_answering(service: Service, readings: Readings, settings: RetrieverSettings) -> None:
    writer = None
    if claude := claude_if_keyed(settings):
        writer = Writer(claude, settings)
        service.on_stop.append(claude.close)
    answerer = Answerer(readings, writer, settings)
    service.bus.on(QuestionClassified, answerer.answer, workers=TURNS_AT_ONCE)


class Answerer:
    def __init__(self, readings: Readings, writer: Writer | None, settings: AnswerSettings) -> None:
        self._readings, self._writer, self._settings = readings, writer, settings

    async def answer(self, event: QuestionClassified) -> ReplyReady | None:
        if now() >= event.turn.expires_at:
            return None  # the gateway has handed it to a person
        turn = event.turn.model_copy(update={"text": event.question or event.turn.text})
        replies = Replies(event.intent, turn.history, self._settings)
        with speaking(turn.language):
            turn, reply = await self._reply(turn, replies)
        return turn.answered(event.reply_so_far.followed_by(reply) if event.reply_so_far else reply)

    async def _reply(self, turn: Turn, replies: Replies) -> tuple[Turn, Reply]:
        """Where Claude fails or is not asked, the turn goes as it would without a key."""
        turn, found = await self._search(turn)
        if not found:
            return turn, search_unavailable()
        needed = replies.relevance_needed(self._settings.min_relevance_with_model)
        worth_asking = any(shortlist.best_case >= needed for shortlist in found)
        if self._writer and worth_asking and (sources := sources_for_a_model(found)):
            answer, steps = await self._writer.write(turn, sources)
            turn = turn.after(*steps)
            if answer is None:
                # It has read what would be suggested.
                detail = "The model found no answer in the closest articles."
                return turn, replies.no_answer(found[0], detail)
            if not isinstance(answer, Failure):
                return self._worded(turn, replies, found, answer)
        return self._quoted(turn, replies, found)

    def _worded(
        self, turn: Turn, replies: Replies, found: Sequence[Shortlist], answer: Answer
    ) -> tuple[Turn, Reply]:
        turn, reply = self._decide(turn, replies, found[0], answer)
        if len(found) > 1 and reply.outcome is Outcome.ANSWERED:
            # It may have had to say that it knows the answer to only one of them.
            reply = reply.model_copy(update={"choices": (a_person(),)})
        return turn, reply

    def _quoted(
        self, turn: Turn, replies: Replies, found: Sequence[Shortlist]
    ) -> tuple[Turn, Reply]:
        needed = replies.relevance_needed(self._settings.min_relevance)
        known = [shortlist for shortlist in found if shortlist.relevance >= needed]
        doubtful = [shortlist for shortlist in found if shortlist.relevance < needed]
        if not known:
            return turn, replies.in_doubt(doubtful[0])
        turn, reply = self._decide(turn, replies, known[0], quotation(known))
        if doubtful and reply.outcome is Outcome.ANSWERED:
            reply = reply.followed_by(replies.about_the_rest(doubtful[0], reply.citations))
        return turn, reply

    async def _search(self, turn: Turn) -> tuple[Turn, Sequence[Shortlist]]:
        """The turn with its search recorded. There are no shortlists if the search failed."""
        stopwatch = Stopwatch(RETRIEVER, "search")
        try:
            async with asyncio.timeout(SEARCH_SECONDS):
                shortlists = await self._readings.of(turn)
        except Exception as error:
            if isinstance(error, NotYet) and now() < turn.asked_at + OUTAGE_PATIENCE:
                raise
            cause = None if isinstance(error, NotYet | TimeoutError) else error
            log.error("search failed, handing off", reason=describe(error), exc_info=cause)
            return turn.after(stopwatch.step(error=type(error).__name__)), ()
        return turn.after(self._search_step(stopwatch, shortlists)), shortlists

    def _decide(
        self, turn: Turn, replies: Replies, shortlist: Shortlist, answer: Answer
    ) -> tuple[Turn, Reply]:
        stopwatch = Stopwatch(RETRIEVER, "answer_gate")
        reply = replies.with_answer(answer, shortlist)
        confidence = answer.confidence(replies.intent)
        step = stopwatch.step(
            outcome=reply.outcome,
            confidence=round(confidence, 3),
            relevance=round(shortlist.relevance, 3),
            faithfulness=answer.faithfulness,
            uncertain=confidence < self._settings.sure_answer_confidence,
            failed_checks=list(answer.failed_checks),
        )
        return turn.after(step), reply

    def _search_step(self, stopwatch: Stopwatch, shortlists: Sequence[Shortlist]) -> Step:
        # By id alone: the title or the heading may be the instruction.
        dropped = sorted({passage.article_id for found in shortlists for passage in found.dropped})
        if dropped:
            log.warning("dropped passages that give instructions", articles=dropped)
        return stopwatch.step(
            model=self._readings.model,
            questions=len(shortlists),
            articles=shortlists[0].article_ids,
            relevance=round(shortlists[0].relevance, 3),
            reading=shortlists[0].reading,
            dropped=dropped,
        )
