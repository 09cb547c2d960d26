"""Which models are used, and what their files are called."""

from pathlib import Path
from typing import NamedTuple
from zlib import crc32

READER_ADAPTER = Path(__file__).parent / "reader_adapter.safetensors"
EMBEDDER_ADAPTER = Path(__file__).parent / "embedder_adapter.safetensors"
"""What `make reader` and `make embedder` taught them about help centers."""


class Model(NamedTuple):
    repository: str
    revision: str
    """Pinned, because the reranker's weights were fitted to these models."""
    adapter: Path

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def converted_name(self) -> str:
        """Changes with whatever goes into the converted files."""
        tuning = crc32(self.adapter.read_bytes())
        return f"{self.name}-{self.revision[:8]}-{tuning:08x}-v{CONVERSION}"


READER = Model(
    "cross-encoder/qnli-electra-base", "c7dea87c98b2269a935686c31336e97e837cbbeb", READER_ADAPTER
)
EMBEDDER = Model(
    "sentence-transformers/all-mpnet-base-v2",
    "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    EMBEDDER_ADAPTER,
)

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
"""As published."""
HEAD = "head.npy"
"""The weights and the bias that turn the reader's output into log-odds."""
CONVERSION = 2
"""Raise it when the converted files would differ."""
