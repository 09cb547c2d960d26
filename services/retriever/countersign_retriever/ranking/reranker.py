"""Two larger models judge the passages that the small one is unsure of.

The small embedder cannot tell a paraphrase from a near miss. A larger one knows more paraphrases,
and a reader that was trained for just that says whether a passage answers.
"""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import structlog

from countersign_retriever.ranking.gate import CHANCE_SIMILARITY, Candidate, coverage, crowding
from countersign_retriever.ranking.models.encoders import LargeEmbedder, Reader
from countersign_retriever.ranking.spelling import respelled
from countersign_retriever.search.index import Passage
from countersign_retriever.search.terms import terms, word_set
from countersign_runtime.failures import describe

log = structlog.get_logger(__name__)

# Log-odds, from a logistic regression on the development sets (docs/answers.md). The bias is then
# lowered until a wrong answer counts as three handoffs, and crowding is set on larger help centers.
BIAS, ANSWERS, SIMILARITY, NEAREST_RIVAL, CROWDING = -3.5, 0.76, 12.3, -8.4, -3.0
FIRM_NO = -2
"""From the reader, it stands: the York shop's parking is very similar to the Leeds shop's."""

RIVALS_EMBEDDED = 3
CANDIDATES, CANDIDATE_GAP = 2, 2.5
"""A runner-up is read too, unless the first opinion puts it this far behind."""
RUNNER_UP_MARGIN = 1
"""It takes this much better log-odds to overrule the first opinion's choice."""
MOST_WORDS = 50
"""On longer messages the models are slow, and did worse than the first opinion."""
TOPIC_TERMS = 2
"""A message with no more words of substance than this may be a topic and not a question."""
TOPIC_COVERAGE = 0.5
"""If the passage has no more of a topic's words than this, the reader may still turn it down."""
JARGON_WORDS = 2
"""The models take one product code for another, so with this many they may only add doubt."""
PATIENCE_SECONDS = 6
"""A turn may need two opinions before its search runs out of time."""

_THREADS, _CACHED_PASSAGES = 2, 1024


class Reranker:
    def __init__(self, reader: Reader, embedder: LargeEmbedder) -> None:
        self._reader, self._embedder = reader, embedder
        self._passage_vector = lru_cache(_CACHED_PASSAGES)(embedder.embed)
        # Its own, or a run of hard questions would take the threads that easy ones need.
        self._threads = ThreadPoolExecutor(_THREADS, "reranker")

    async def choose(self, question: str, candidates: Sequence[Candidate]) -> Candidate:
        """The best of them, which come best first, with its odds revised."""
        first = candidates[0]
        if len(question.split()) > MOST_WORDS:
            return first
        if _names_a_topic(question, first) and coverage(question, first.hits) > TOPIC_COVERAGE:
            return first
        close = [c for c in candidates[:CANDIDATES] if c.odds > first.odds - CANDIDATE_GAP]
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await loop.run_in_executor(self._threads, self._best, question, close)
        except Exception as error:
            log.warning("not reranked, so the first opinion stands", reason=describe(error))
            return first

    def _best(self, typed: str, candidates: Sequence[Candidate]) -> Candidate:
        found = (hit.passage.prose for candidate in candidates for hit in candidate.hits)
        question = respelled(typed, found, self._reader.knows)
        if _names_a_topic(typed, first := candidates[0]):
            # The word that it lacks may be a synonym, or the very thing that is asked about.
            answers = self._reader.odds_of_answering(question, first.hits[0].passage.prose)
            if answers >= FIRM_NO:
                return first
        asked = self._embedder.embed(question)

        def similarity(passage: Passage) -> float:
            return float(self._passage_vector(passage.prose) @ asked)

        def odds(candidate: Candidate) -> float:
            best, *rivals = (hit.passage for hit in candidate.hits[: 1 + RIVALS_EMBEDDED])
            answers = self._reader.odds_of_answering(question, best.prose)
            weighed = (
                BIAS
                + ANSWERS * answers
                + SIMILARITY * similarity(best)
                + NEAREST_RIVAL * max([CHANCE_SIMILARITY, *map(similarity, rivals)])
                + CROWDING * crowding(candidate.hits)
            )
            return min(weighed, answers) if answers < FIRM_NO else weighed

        (revised, chosen), *runners_up = ((odds(c), c) for c in candidates)
        for its_odds, runner_up in runners_up:
            if its_odds > revised + RUNNER_UP_MARGIN:
                revised, chosen = its_odds, runner_up
        if sum(not self._reader.knows(word) for word in word_set(question)) >= JARGON_WORDS:
            revised = min(revised, chosen.odds)
        return Candidate(chosen.hits, revised)


def _names_a_topic(question: str, best: Candidate) -> bool:
    """Such as "refund policy". The reader looks for one fact, and would overrule a good match."""
    asked = set(terms(question))
    in_title = not asked.isdisjoint(terms(best.hits[0].passage.title))
    return best.odds > 0 and len(asked) <= TOPIC_TERMS and in_title
