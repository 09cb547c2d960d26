"""Runs the converted models. Each call blocks for up to a third of a second."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from countersign_retriever.ranking.models.published import HEAD, TOKENIZER
from countersign_runtime.models.converted.folder import open_encoder
from countersign_runtime.models.embedding import Vectors

MOST_TOKENS = 256
_SHORTEST_ROOT = 4


class _Encoder:
    def __init__(self, folder: Path) -> None:
        self._model = open_encoder(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)


class Reader(_Encoder):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._head = np.load(folder / HEAD)

    def knows(self, word: str) -> bool:
        """Whether it is among about 20,000 common words, in lower case."""
        return self._tokenizer.token_to_id(word) is not None

    def finds_strange(self, word: str) -> bool:
        """As "meloxicam" or "g204", and not as "customize", a known word with an ending."""
        root, *endings = self._tokenizer.encode(word, add_special_tokens=False).tokens or [""]
        return bool(endings) and not (len(root) >= _SHORTEST_ROOT and word.isalpha())

    def odds_of_answering(self, question: str, passage: str) -> float:
        """As log-odds, from about -7 to 7."""
        tokens = self._tokenizer.encode(question, passage)
        output = self._model.forward_batch([tokens.ids], token_type_ids=[tokens.type_ids])
        return float(np.array(output.pooler_output)[0] @ self._head[:-1] + self._head[-1])


class LargeEmbedder(_Encoder):
    def embed(self, text: str) -> Vectors:
        """Of unit length."""
        ids = self._tokenizer.encode(text).ids
        positions = list(range(len(ids)))
        output = self._model.forward_batch([ids], token_type_ids=[positions])
        vector: Vectors = np.array(output.last_hidden_state)[0].mean(axis=0)
        return vector / np.linalg.norm(vector)
