"""Scores a message and each of its clauses, with the local model."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

from threadpoolctl import threadpool_limits

from countersign_classifier.routing.gist import ASKS_NOTHING, MOST_WORDS, gist, is_pleasantry
from countersign_classifier.routing.in_context import as_a_whole, in_context
from countersign_classifier.routing.labels import Label, Scores, total
from countersign_classifier.routing.language import KNOWN, language_of
from countersign_classifier.routing.local_model.embedder import Embedder
from countersign_classifier.routing.local_model.model import Floats, Model
from countersign_classifier.routing.normalizing import AMOUNT, REFERENCE, bare, names_order, neutral
from countersign_classifier.routing.reading import Part, Reading
from countersign_classifier.routing.splitting import Span, split
from countersign_classifier.routing.traits import TOPIC
from countersign_contracts.language import ENGLISH

# The commonest message changes nothing, so when its words alone are this clear it is not embedded.
PLAINLY_ORDER_STATUS, PLAINLY_OF_A_NAMED_ORDER = 0.85, 0.7
SKIMMED_IN_PLACE = 150
"""Characters that take less time to skim than to hand to a thread."""
MOST_EMBEDDED, MOST_EMBEDDED_CHARACTERS = 40, 1500
"""Of one message's clauses. The rest are scored by their n-grams alone."""


class MessageReader:
    def __init__(self, model: Model, embedder: Embedder) -> None:
        self.model_name = embedder.name
        self.topics = [value for name, value in model.traits if name == TOPIC]
        self._model, self._embedder = model, embedder
        [self._usual_order_question] = embedder.embed([f"where is my order {REFERENCE}?"])
        # One thread: more would only take the event loop's core. Replicas add throughput.
        self._thread = ThreadPoolExecutor(1, "reader")
        threadpool_limits(1, "blas")

    def language_of(self, message: str, so_far: str, *, opening: bool = False) -> str:
        return language_of(message, so_far, self._model.vocabulary.knows, opening=opening)

    async def read(self, message: str, language: str = ENGLISH) -> Reading:
        if len(message) <= SKIMMED_IN_PLACE and (plain := self._if_plain(message, language)):
            return plain
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self.read_closely, message, language)

    def read_closely(self, message: str, language: str = ENGLISH) -> Reading:
        """It blocks for some milliseconds."""
        skim = self._model.skim
        request = bare(gist(neutral(message), skim, self._score))
        spans, clauses = _clauses(message, language)
        clauses = [bare(gist(text, skim, skim)) if _runs_on(text) else text for text in clauses]
        scores = {text: skim(text) for text in clauses}
        closely = [request, *_worth_embedding(scores)]
        vectors = self._embedder.embed(closely)
        if language in KNOWN:
            scores.update(zip(closely, self._model.score(closely, vectors), strict=True))
        else:
            scores.update(zip(closely, self._model.score_meaning(vectors), strict=True))
        whole = as_a_whole(scores[request])
        parts = _parts(message, spans, in_context([scores[text] for text in clauses], whole))
        return self._reading(message, whole, parts, vectors[0])

    async def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _if_plain(self, message: str, language: str) -> Reading | None:
        """For a message that asks where an order is, and is otherwise only polite."""
        spans, clauses = _clauses(message, language)
        scores = [self._model.skim(text) for text in clauses]
        asking = [pair for pair in zip(clauses, scores, strict=True) if not is_pleasantry(pair[1])]
        if len(asking) != 1 or language not in KNOWN:
            return None
        [(request, its_scores)] = asking
        needed = PLAINLY_OF_A_NAMED_ORDER if REFERENCE in request else PLAINLY_ORDER_STATUS
        if its_scores[Label.ORDER_STATUS] < needed:
            return None
        parts = _parts(message, spans, scores)
        return self._reading(message, its_scores, parts, self._usual_order_question)

    def _reading(
        self, message: str, scores: Scores, parts: tuple[Part, ...], vector: Floats
    ) -> Reading:
        text = neutral(message)
        return Reading(
            scores=scores,
            parts=parts,
            names_order=REFERENCE in text and names_order(message),
            has_number=REFERENCE in text,
            has_amount=AMOUNT in text,
            # The whole text, because the mood is often in what surrounds the request.
            traits=self._model.describe(text, vector),
        )

    def _score(self, text: str) -> Scores:
        return self._model.score([text], self._embedder.embed([text]))[0]


def _clauses(message: str, language: str) -> tuple[list[Span], list[str]]:
    spans = split(message, KNOWN.get(language, KNOWN[ENGLISH]))
    return spans, [bare(neutral(message[start:end])) for start, end, _ in spans]


def _runs_on(clause: str) -> bool:
    return len(clause.split()) > MOST_WORDS


def _worth_embedding(skimmed: Mapping[str, Scores]) -> list[str]:
    """As many clauses as the limits allow, first those that seem to ask for something."""
    ranked = sorted(skimmed, key=lambda text: total(skimmed[text], ASKS_NOTHING))[:MOST_EMBEDDED]
    so_far = zip(ranked, accumulate(map(len, ranked)), strict=True)
    return [text for text, characters in so_far if characters <= MOST_EMBEDDED_CHARACTERS]


def _parts(message: str, spans: Sequence[Span], scores: Sequence[Scores]) -> tuple[Part, ...]:
    return tuple(
        Part(span, its_scores, asked=message.endswith("?", 0, span.end))
        for span, its_scores in zip(spans, scores, strict=True)
    )
