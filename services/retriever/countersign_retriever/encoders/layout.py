"""Which models are used, and what their files are called."""

from typing import NamedTuple


class Model(NamedTuple):
    repository: str
    revision: str
    """Pinned, because the second opinion's weights were fitted to these models."""

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


READER = Model("cross-encoder/qnli-electra-base", "c7dea87c98b2269a935686c31336e97e837cbbeb")
EMBEDDER = Model(
    "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"
)

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
"""As published."""
GRAPH, WORDS = "model.onnx", "words.float16"
"""As converted."""
CONVERSION = 1
"""Raise it when the converted files would differ."""
