"""Turns a message into scores, with the local model."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from countersign_classifier.routing.decision import Reading
from countersign_classifier.routing.gist import MOST_WORDS, gist
from countersign_classifier.routing.labels import Label, Scores
from countersign_classifier.routing.language import seems_foreign
from countersign_classifier.routing.local_model.model import Model
from countersign_classifier.routing.normalizing import REFERENCE, neutral
from countersign_classifier.routing.traits import TOPIC
from countersign_contracts.conversation import Embedding
from countersign_runtime.models.embedding import Embedder, Vectors

# The commonest message changes nothing, so when its words alone are this clear it is not embedded.
PLAINLY_ORDER_STATUS, PLAINLY_OF_A_NAMED_ORDER = 0.85, 0.7
SKIMMED_IN_PLACE = 150
"""Characters that take less time to skim than to hand to a thread."""


class MessageReader:
    def __init__(self, model: Model, embedder: Embedder) -> None:
        self.model_name = embedder.name
        self.topics = [value for name, value in model.traits if name == TOPIC]
        self._model, self._embedder = model, embedder
        [self._usual_order_question] = embedder.embed([f"where is my order {REFERENCE}?"])
        # One thread: more would only take the event loop's core. Replicas add throughput.
        self._thread = ThreadPoolExecutor(1, "reader")

    async def read(self, message: str) -> Reading:
        loop = asyncio.get_running_loop()
        if len(message) > SKIMMED_IN_PLACE or len((text := neutral(message)).split()) > MOST_WORDS:
            return await loop.run_in_executor(self._thread, self._read_long, message)
        if plain := self._if_plain(text, text):
            return plain
        request = gist(text, self._model.skim, self._score)
        if request != text and (plain := self._if_plain(text, request)):
            return plain
        return await loop.run_in_executor(self._thread, self._read_closely, text, request)

    async def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _read_long(self, message: str) -> Reading:
        text = neutral(message)
        request = gist(text, self._model.skim, self._score)
        return self._if_plain(text, request) or self._read_closely(text, request)

    def _if_plain(self, text: str, request: str) -> Reading | None:
        scores = self._model.skim(request)
        needed = PLAINLY_OF_A_NAMED_ORDER if REFERENCE in request else PLAINLY_ORDER_STATUS
        if scores[Label.ORDER_STATUS] < needed:
            return None
        return self._reading(text, request, scores, self._usual_order_question)

    def _read_closely(self, text: str, request: str) -> Reading:
        [vector] = self._embedder.embed([request])
        reading = self._reading(text, request, self._model.score(request, vector), vector)
        embedding = Embedding(model=self.model_name, text=request, vector=vector.tolist())
        return replace(reading, embedding=embedding)

    def _reading(self, text: str, request: str, scores: Scores, vector: Vectors) -> Reading:
        return Reading(
            scores=scores,
            request=request,
            names_order=REFERENCE in text,
            # The whole text, because the mood is often in what surrounds the request.
            traits=self._model.describe(text, vector),
            foreign=seems_foreign(request, self._model.vocabulary.knows),
        )

    def _score(self, text: str) -> Scores:
        return self._model.score(text, self._embedder.embed([text])[0])
