"""Decides what a turn asks: one question or several, each alone or following on another."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from countersign_contracts.conversation import Outcome, Speaker, Turn
from countersign_contracts.language import ENGLISH
from countersign_retriever.ranking.follow_ups import FollowUp, FollowUps, names_no_subject
from countersign_retriever.ranking.questions import (
    questions_in,
    without_lead_in,
    without_pleasantries,
    without_story,
)
from countersign_retriever.ranking.shortlist import Shortlist, Shortlister
from countersign_retriever.search.terms import words, words_of_substance

# Shares of some words that a passage must have.
OF_THE_SUBJECT, OF_NEW_WORDS, IN_ANOTHER_LANGUAGE = 0.3, 0.85, 0.85


class Readings:
    def __init__(self, shortlister: Shortlister, follow_ups: FollowUps) -> None:
        self.model = shortlister.model
        self._find, self._passes = shortlister.find, shortlister.passes
        self._follow_ups = follow_ups

    async def of(self, turn: Turn) -> list[Shortlist]:
        """One for each question that it asks."""
        if picked := await self._picked(turn):
            return [picked]
        message = without_pleasantries(turn.text)
        if turn.language != ENGLISH:
            return [await self._in_another_language(message, turn)]
        said = (past.text for past in turn.history if past.role is Speaker.CUSTOMER)
        earlier = [asked for text in said for asked in questions_in(without_pleasantries(text))]
        if len(several := questions_in(message)) > 1:
            found = [
                await self._one(asked, earlier + several[:n]) for n, asked in enumerate(several)
            ]
            # Otherwise they may be one question, which neither part asks in full.
            if any(map(self._passes, found)):
                return found
        return [await self._one(message, earlier)]

    async def _picked(self, turn: Turn) -> Shortlist | None:
        """Where a suggested article has no link, the customer can ask for it by its name."""
        if not turn.history or turn.history[-1].outcome is not Outcome.SUGGESTED:
            return None
        for cited in turn.history[-1].citations:
            in_full = f"{cited.title}: {cited.section}"
            if words(turn.text) in map(words, (cited.title, cited.section, in_full)):
                found = await self._find(in_full, language=turn.language)
                if hits := [hit for hit in found.hits if hit.passage.citation == cited]:
                    return replace(found, hits=hits, relevance=1, best_case=1)
        return None

    async def _one(self, question: str, earlier: Sequence[str]) -> Shortlist:
        follow_up = await asyncio.to_thread(self._follow_ups.read, question, earlier)
        if not follow_up:
            alone = await self._alone(question)
            return alone.unquotable() if names_no_subject(question) else alone
        followed = await self._followed(follow_up)
        if not follow_up.may_be_new:
            return followed
        alone = await self._alone(question)
        if self._passes(followed) and followed.relevance > alone.relevance:
            return followed.rather_than(alone)
        return alone.rather_than(followed)

    async def _followed(self, follow_up: FollowUp) -> Shortlist:
        found = await self._find(follow_up.thread.question, "follow_up")
        # The earlier question alone would pass the gate, and be answered a second time.
        needs = ((follow_up.thread.subject, OF_THE_SUBJECT), (follow_up.new_words, OF_NEW_WORDS))
        fits = all(found.covers(needed, share) for needed, share in needs if needed)
        return found if fits else found.unquotable()

    async def _alone(self, question: str) -> Shortlist:
        whole = await self._find(without_lead_in(question))
        if not self._passes(whole) and (asked := without_story(question)):
            found = await self._find(asked, "question")
            # The story may be what the question is about, so it must point to the same article.
            if self._passes(found) and found.article_ids[:1] == whole.article_ids[:1]:
                return found.rather_than(whole)
        return whole

    async def _in_another_language(self, message: str, turn: Turn) -> Shortlist:
        """The models know only English, so it takes a passage in the customer's very words."""
        found = await self._find(message, language=turn.language)
        said = words_of_substance(message, turn.language)
        may_follow_on = len(said) <= (2 if turn.history else 1)
        fits = not may_follow_on and found.covers(" ".join(said), IN_ANOTHER_LANGUAGE)
        return found if fits else found.unquotable()
