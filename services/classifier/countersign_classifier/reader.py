"""Turns a message into scores, with the local model."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from countersign_classifier.decision import Reading
from countersign_classifier.gist import gist
from countersign_classifier.labels import Label, Scores
from countersign_classifier.language import seems_foreign
from countersign_classifier.model import Model
from countersign_classifier.traits import TOPIC
from countersign_classifier.wording import REFERENCE, neutral
from countersign_runtime.embedding import Embedder

# The commonest message changes nothing, so when its words alone are this clear it is not embedded.
PLAINLY_ORDER_STATUS = 0.85


class Reader:
    def __init__(self, model: Model, embedder: Embedder) -> None:
        self.model_name = embedder.name
        self.topics = [value for name, value in model.traits if name == TOPIC]
        self._model, self._embedder = model, embedder
        [self._usual_order_question] = embedder.embed([f"where is my order {REFERENCE}?"])
        # One thread: more would only take the event loop's core. Replicas add throughput.
        self._thread = ThreadPoolExecutor(1, "reader")

    async def read(self, message: str) -> Reading:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._read, message)

    async def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _read(self, message: str) -> Reading:
        text = neutral(message)
        request = gist(text, self._model.skim, self._score)
        scores, embedding = self._model.skim(request), self._usual_order_question
        if scores[Label.ORDER_STATUS] < PLAINLY_ORDER_STATUS:
            embedding = self._embedder.embed([request])[0]
            scores = self._model.score(request, embedding)
        return Reading(
            scores=scores,
            request=request,
            names_order=REFERENCE in text,
            # The whole text, because the mood is often in what surrounds the request.
            traits=self._model.describe(text, embedding),
            foreign=seems_foreign(request, self._model.vocabulary.knows),
        )

    def _score(self, text: str) -> Scores:
        return self._model.score(text, self._embedder.embed([text])[0])
