"""Turns a message into scores, with the local model."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from countersign_classifier.decision import Reading
from countersign_classifier.gist import MOST_WORDS, gist
from countersign_classifier.labels import Label, Scores
from countersign_classifier.language import seems_foreign
from countersign_classifier.model import Model
from countersign_classifier.traits import TOPIC
from countersign_classifier.wording import REFERENCE, neutral
from countersign_contracts.conversation import Embedding
from countersign_runtime.embedding import Embedder

# The commonest message changes nothing, so when its words alone are this clear it is not embedded.
PLAINLY_ORDER_STATUS = 0.85
SKIMMED_IN_PLACE = 300
"""Characters that take less time to skim than to hand to a thread."""

A = TypeVar("A")
R = TypeVar("R")


class Reader:
    def __init__(self, model: Model, embedder: Embedder) -> None:
        self.model_name = embedder.name
        self.topics = [value for name, value in model.traits if name == TOPIC]
        self._model, self._embedder = model, embedder
        [self._usual_order_question] = embedder.embed([f"where is my order {REFERENCE}?"])
        # One thread: more would only take the event loop's core. Replicas add throughput.
        self._thread = ThreadPoolExecutor(1, "reader")

    async def read(self, message: str) -> Reading:
        short = len(message) <= SKIMMED_IN_PLACE and len(message.split()) < MOST_WORDS
        text, request = self._gist(message) if short else await self._aside(self._gist, message)
        scores, embedding = self._model.skim(request), self._usual_order_question
        computed = None
        if scores[Label.ORDER_STATUS] < PLAINLY_ORDER_STATUS:
            [embedding] = await self._aside(self._embedder.embed, [request])
            scores = self._model.score(request, embedding)
            computed = Embedding(model=self.model_name, text=request, vector=embedding.tolist())
        # The whole text, because the mood is often in what surrounds the request.
        describe = partial(self._model.describe, embedding=embedding)
        return Reading(
            scores=scores,
            request=request,
            names_order=REFERENCE in text,
            traits=describe(text) if short else await self._aside(describe, text),
            foreign=seems_foreign(request, self._model.vocabulary.knows),
            embedding=computed,
        )

    async def close(self) -> None:
        self._thread.shutdown(wait=False)

    async def _aside(self, work: Callable[[A], R], given: A) -> R:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, given)

    def _gist(self, message: str) -> tuple[str, str]:
        text = neutral(message)
        return text, gist(text, self._model.skim, self._score)

    def _score(self, text: str) -> Scores:
        return self._model.score(text, self._embedder.embed([text])[0])
