"""Runs the converted models. Each call blocks for up to a third of a second."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, NDArray
from tokenizers import Encoding, Tokenizer

from countersign_retriever.encoders.layout import GRAPH, TOKENIZER, WORDS
from countersign_runtime.models.embedding import Vectors

MOST_TOKENS = 256
_WORD_BYTES = 768 * 2


class _Encoder:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options)
        self._words = folder / WORDS
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)

    def _run(self, tokens: Encoding, **inputs: ArrayLike) -> Vectors:
        inputs["words"] = self._word_vectors(tokens.ids)
        batch_of_one = {name: np.asarray(values)[np.newaxis] for name, values in inputs.items()}
        output: Vectors = self._session.run(None, batch_of_one)[0][0]
        return output

    def _word_vectors(self, ids: list[int]) -> Vectors:
        """From disk: the table is a third of the model, and a text needs a few rows of it."""
        rows = []
        with self._words.open("rb", buffering=0) as table:
            for token in ids:
                table.seek(token * _WORD_BYTES)
                rows.append(np.frombuffer(table.read(_WORD_BYTES), np.float16))
        return np.array(rows, dtype=np.float32)


class Reader(_Encoder):
    def knows(self, word: str) -> bool:
        """Whether it is among about 20,000 common words, in lower case."""
        return self._tokenizer.token_to_id(word) is not None

    def odds_of_answering(self, question: str, passage: str) -> float:
        """As log-odds, from about -7 to 7."""
        tokens = self._tokenizer.encode(question, passage)
        return float(self._run(tokens, positions=range(len(tokens)), segments=tokens.type_ids)[0])


class LargeEmbedder(_Encoder):
    def embed(self, text: str) -> Vectors:
        """Of unit length."""
        tokens = self._tokenizer.encode(text)
        places = np.arange(len(tokens))
        # MPNet keeps its first two positions for padding.
        by_token = self._run(tokens, positions=places + 2, distances=_distance_buckets(places))
        vector: Vectors = by_token.mean(axis=0)
        return vector / np.linalg.norm(vector)


def _distance_buckets(places: NDArray[np.int64]) -> NDArray[np.int64]:
    """MPNet's 16 in each direction: one for each distance up to 7, then two for each doubling."""
    offset = places[np.newaxis] - places[:, np.newaxis]
    distance = np.abs(offset)
    far = np.minimum(15, 2 + 2 * np.log2(np.maximum(distance, 1))).astype(np.int64)
    buckets: NDArray[np.int64] = np.where(distance < 8, distance, far) + 16 * (offset > 0)
    return buckets
