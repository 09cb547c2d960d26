"""Two larger models judge the passages that the small one is unsure of.

The small embedder cannot tell a paraphrase from a near miss. A larger one knows more paraphrases,
and a reader that was trained for just that says whether a passage answers.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import structlog

from countersign_retriever.encoders.cache import converted
from countersign_retriever.encoders.layout import EMBEDDER, READER, Model
from countersign_retriever.encoders.models import LargeEmbedder, Reader
from countersign_retriever.gate import CHANCE_SIMILARITY, Candidate, crowding
from countersign_retriever.index import Passage
from countersign_retriever.questions import is_worded_as_question
from countersign_retriever.settings import SecondOpinionSettings
from countersign_retriever.terms import terms
from countersign_runtime.embedding import ModelUnavailable
from countersign_runtime.failures import describe

log = structlog.get_logger(__name__)

# Log-odds, from a logistic regression on the development sets (docs/answers.md), then made
# stricter by hand in the bias and for crowded help centers.
BIAS, FIRST_OPINION, ANSWERS = -4.3, 0.48, 0.32
SIMILARITY, NEAREST_RIVAL, CROWDING = 17.0, -11.0, -4.0

CANDIDATES, CANDIDATE_GAP = 2, 2.5
"""A runner-up is read too, unless the first opinion puts it this far behind."""
MOST_WORDS = 50
"""On longer messages the models are slow, and did worse than the first opinion."""
PATIENCE_SECONDS = 6
"""A turn may need two opinions before its search runs out of time."""

_THREADS, _CACHED_PASSAGES = 2, 1024


class SecondOpinion:
    def __init__(self, reader: Reader, embedder: LargeEmbedder) -> None:
        self._reader, self._embedder = reader, embedder
        self._passage_vector = lru_cache(_CACHED_PASSAGES)(embedder.embed)
        # Its own, or a run of hard questions would take the threads that easy ones need.
        self._threads = ThreadPoolExecutor(_THREADS, "second-opinion")

    async def choose(self, question: str, candidates: Sequence[Candidate]) -> Candidate:
        """The best of them, which come best first, with its odds revised."""
        if len(question.split()) > MOST_WORDS:
            return candidates[0]
        close = [c for c in candidates[:CANDIDATES] if c.odds > candidates[0].odds - CANDIDATE_GAP]
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await loop.run_in_executor(self._threads, self._best, question, close)
        except Exception as error:
            log.warning("no second opinion, so the first stands", reason=describe(error))
            return candidates[0]

    def _best(self, question: str, candidates: Sequence[Candidate]) -> Candidate:
        asked = self._embedder.embed(question)

        def similarity(passage: Passage) -> float:
            return float(self._passage_vector(_as_prose(passage)) @ asked)

        def revised(candidate: Candidate) -> Candidate:
            best, *rivals = (hit.passage for hit in candidate.hits[:2])
            odds = (
                BIAS
                + FIRST_OPINION * candidate.odds
                + ANSWERS * self._odds_of_answering(question, best)
                + SIMILARITY * similarity(best)
                + NEAREST_RIVAL * max([CHANCE_SIMILARITY, *map(similarity, rivals)])
                + CROWDING * crowding(candidate.hits)
            )
            return Candidate(candidate.hits, odds)

        return max(map(revised, candidates), key=lambda candidate: candidate.odds)

    def _odds_of_answering(self, question: str, passage: Passage) -> float:
        """The reader looks for one fact, so its "no" counts only when one was asked for."""
        if not is_worded_as_question(question):  # "My card was declined"
            return 0
        odds = self._reader.odds_of_answering(question, _as_prose(passage))
        names_the_article = set(terms(question)) <= set(terms(passage.title))  # "Refund policy?"
        return max(odds, 0) if names_the_article else odds


def _as_prose(passage: Passage) -> str:
    return f"{': '.join((passage.title, *passage.chunk.headings))}. {passage.chunk.text}"


def fetch_models(
    settings: SecondOpinionSettings, before_download: Callable[[Model], None] = lambda _: None
) -> dict[Model, Path]:
    """Their folders. There are none when it is turned off, or when Claude can judge."""
    if not settings.second_opinion or settings.anthropic_api_key:
        return {}
    cache, copies = settings.cache_dir, settings.second_opinion_folder
    with _explaining_failure():
        return {m: converted(m, cache, copies, before_download) for m in (READER, EMBEDDER)}


def load_second_opinion(settings: SecondOpinionSettings) -> SecondOpinion | None:
    if not (folders := fetch_models(settings)):
        return None
    with _explaining_failure():
        return SecondOpinion(Reader(folders[READER]), LargeEmbedder(folders[EMBEDDER]))


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ModelUnavailable(
            f"Could not load the second opinion's models ({error}), so more questions will go to "
            "a person. Check that huggingface.co can be reached, name a folder of copies in "
            "COUNTERSIGN_SECOND_OPINION_FOLDER, or set COUNTERSIGN_SECOND_OPINION=false."
        ) from error
