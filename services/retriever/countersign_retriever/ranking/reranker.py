"""Two larger models choose among the passages of the articles that the search found.

The small embedder cannot tell a paraphrase from a near miss. A larger one knows more paraphrases,
and a reader that was trained for just that says whether a passage answers.
"""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import structlog

from countersign_retriever.ranking.gate import CHANCE_SIMILARITY, Candidate, coverage, crowding
from countersign_retriever.ranking.models.encoders import LargeEmbedder, Reader
from countersign_retriever.ranking.spelling import respelled
from countersign_retriever.ranking.untrusted import is_tampered
from countersign_retriever.search.index import NEIGHBOURS, RIVALS, Hit, Passage
from countersign_retriever.search.reranker_vectors import RerankerVectors
from countersign_retriever.search.terms import STOPWORDS, terms, word_set
from countersign_runtime.failures import describe
from countersign_runtime.models.embedding import Vectors

log = structlog.get_logger(__name__)

CLEAR = 0.95
"""A match that is this relevant and lacks none of the question's words is not reranked."""
TOPIC_TERMS, TOPIC_COVERAGE = 2, 0.5
"""A message with no more words of substance than this may be a topic and not a question."""
MOST_WORDS = 50
"""On longer messages the models are slow, and did worse than the first opinion."""
JARGON_WORDS = 2
"""The models take one product code for another, so with this many they may only add doubt."""

# What adds to a passage's similarity when they are put in order.
FOR_COVERAGE, FOR_SEARCH_RANK, FOR_ANSWERING = 0.1, 0.03, 0.03
CONTENDERS = 12
RUNNER_UP_GAP = 0.12
"""The second passage is read too, unless it is this far behind."""

# Log-odds, from a logistic regression on the development sets (docs/answers.md). The bias is then
# lowered until a wrong answer counts as four sets of suggestions.
BIAS, ANSWERS, SIMILARITY, NEAREST_RIVAL, CROWDING = -6.07, 0.65, 11.0, -3.0, -8.0
SEARCH_AGREES, EMBEDDER_AGREES, READERS_LEAD, FULL_LEAD = 0.6, 0.5, 0.15, 4
FIRM_NO = -2
"""From the reader, it stands: the York shop's parking is very similar to the Leeds shop's."""

PATIENCE_SECONDS = 6
"""A turn may need two opinions before its search runs out of time."""

_THREADS, _CACHED = 2, 1024


class _Contender(NamedTuple):
    merit: float
    hit: Hit


class Reranker:
    def __init__(self, reader: Reader, embedder: LargeEmbedder, vectors: RerankerVectors) -> None:
        self._reader, self._vectors = reader, vectors
        self._answers = lru_cache(_CACHED)(reader.odds_of_answering)
        self._embed = lru_cache(_CACHED)(embedder.embed)
        # Its own, or a run of hard questions would take the threads that easy ones need.
        self._threads = ThreadPoolExecutor(_THREADS, "reranker")

    async def revise(self, question: str, first: Candidate) -> Candidate:
        """The same articles in a better order, each with its best passage."""
        if not first.hits or len(question.split()) > MOST_WORDS or _is_clear(question, first):
            return first
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                made = await self._vectors.of([hit.passage.article_id for hit in first.hits])
                return await loop.run_in_executor(self._threads, self._best, question, first, made)
        except Exception as error:
            log.warning("not reranked, so only a sure match is quoted", reason=describe(error))
            # A busy machine must cost answers, and not make wrong ones.
            is_sure = first.relevance >= CLEAR
            return first if is_sure else first._replace(odds=min(first.odds, FIRM_NO))

    def _best(self, typed: str, first: Candidate, made: Mapping[Passage, Vectors]) -> Candidate:
        question = respelled(typed, (hit.passage.prose for hit in first.hits), self._reader.knows)
        if not (ranked := _ranked(question, self._closest(question, first, made), first)):
            return first
        best, leader = self._read(question, ranked, first), first.hits[0].passage
        if sum(map(self._reader.finds_strange, word_set(question) - STOPWORDS)) >= JARGON_WORDS:
            agrees = best.hits[0].passage.article_id == leader.article_id
            return first._replace(odds=min(first.odds, best.odds if agrees else FIRM_NO))
        if _is_a_topic(typed, first) and best.hits[0].passage == leader:
            return best._replace(odds=max(first.odds, best.odds))
        return best

    def _read(self, question: str, ranked: Sequence[_Contender], first: Candidate) -> Candidate:
        """The reader chooses between the best two, and all opinions are weighed."""
        close = [each for each in ranked[:2] if each.merit > ranked[0].merit - RUNNER_UP_GAP]
        answers = {hit.passage: self._answers(question, hit.passage.prose) for _, hit in close}
        best = max(close, key=lambda each: each.merit + FOR_ANSWERING * answers[each.hit.passage])
        hits = _one_for_each_article([best.hit, *(each.hit for each in ranked)])
        reading = answers.pop(best.hit.passage)
        odds = (
            BIAS
            + ANSWERS * reading
            + READERS_LEAD * min([FULL_LEAD, *(reading - other for other in answers.values())])
            + SIMILARITY * best.hit.similarity
            + NEAREST_RIVAL * max([CHANCE_SIMILARITY, *(hit.similarity for hit in hits[1:])])
            + CROWDING * crowding(hits)
            + EMBEDDER_AGREES * (best is ranked[0])
            + SEARCH_AGREES * (hits[0].passage.article_id == first.hits[0].passage.article_id)
        )
        return Candidate(hits, min(odds, reading) if reading < FIRM_NO else odds)

    def _closest(
        self, question: str, first: Candidate, made: Mapping[Passage, Vectors]
    ) -> list[Hit]:
        """Every usable passage, best first. `made` has each article's in the order of its text."""
        asked = self._embed(question)
        # Just after a large import, or an upgrade, some are still to be made.
        lacking = (hit.passage for hit in first.hits if hit.passage not in made)
        vectors = {**made, **{p: self._embed(p.prose) for p in islice(lacking, 1 + RIVALS)}}
        passages = [p for p in vectors if p.chunk.excerpt and not is_tampered(p)]
        hits = []
        for n, passage in enumerate(passages):
            around = passages[max(0, n - NEIGHBOURS) : n] + passages[n + 1 : n + 1 + NEIGHBOURS]
            neighbours = [near for near in around if near.article_id == passage.article_id]
            hits.append(Hit(passage, float(vectors[passage] @ asked), neighbours))
        return sorted(hits, key=lambda hit: -hit.similarity)


def _ranked(question: str, closest: Sequence[Hit], first: Candidate) -> list[_Contender]:
    """The large embedder is blind to exact words, so they and the search's order count too."""
    places = {hit.passage.article_id: place for place, hit in enumerate(first.hits, 1)}
    leaders = _one_for_each_article(closest)

    def merit(hit: Hit) -> float:
        article = hit.passage.article_id
        rivals = [rival for rival in first.hits if rival.passage.article_id != article]
        words = coverage(question, [hit, *rivals])
        return hit.similarity + FOR_COVERAGE * words + FOR_SEARCH_RANK / places[article]

    contenders = [hit for n, hit in enumerate(closest) if n < CONTENDERS or hit in leaders]
    return sorted((_Contender(merit(hit), hit) for hit in contenders), key=lambda c: -c.merit)


def _one_for_each_article(hits: Sequence[Hit]) -> list[Hit]:
    firsts: dict[str, Hit] = {}
    for hit in hits:
        firsts.setdefault(hit.passage.article_id, hit)
    return list(firsts.values())


def _is_clear(question: str, first: Candidate) -> bool:
    if _is_a_topic(question, first):
        return False  # any of the article's sections would seem as clear
    return first.relevance >= CLEAR and coverage(question, first.hits) == 1


def _is_a_topic(question: str, first: Candidate) -> bool:
    """Such as "refund policy". The reader looks for one fact, and would overrule a good match."""
    asked, title = set(terms(question)), terms(first.hits[0].passage.title)
    names_it = len(asked) <= TOPIC_TERMS and not asked.isdisjoint(title)
    return names_it and first.odds > 1 and coverage(question, first.hits) > TOPIC_COVERAGE
