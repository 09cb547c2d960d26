"""The sentence embedding, which puts a message near its translations into fifty languages."""

import shutil
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from countersign_runtime.models.converted.folder import download, make_once, open_encoder
from countersign_runtime.models.local import LocalModelSettings, explaining_failure

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
# Its tokenizer.json says the same as the sentencepiece model, in several times the memory.
WEIGHTS, PIECES = "model.safetensors", "sentencepiece.bpe.model"
MOST_TOKENS = 126
TOKENS_AT_ONCE = 256
_START, _END, _UNKNOWN = 0, 2, 3
_UNAVAILABLE = (
    f"Could not load the classifier's embedding model {REPOSITORY} ({{error}}). "
    f"Check that huggingface.co can be reached, or copy {WEIGHTS} and {PIECES} here "
    "and name their folder in COUNTERSIGN_CLASSIFIER_EMBEDDING_FOLDER."
)


class EmbedderSettings(LocalModelSettings):
    classifier_embedding_folder: Path | None = None
    """A copy of the model's repository, for a machine that cannot download it."""


def fetch(settings: EmbedderSettings, before_download: Callable[[], None] = lambda: None) -> Path:
    """The converted model's folder."""
    folder = settings.cache_dir / "models" / Embedder.name.partition("/")[2]
    with explaining_failure(_UNAVAILABLE):
        make_once(folder, partial(_convert, settings.classifier_embedding_folder, before_download))
    return folder


class Embedder:
    name = f"{REPOSITORY}@{REVISION[:8]}"

    def __init__(self, settings: EmbedderSettings) -> None:
        folder = fetch(settings)
        with explaining_failure(_UNAVAILABLE):
            self._encoder = open_encoder(folder)
            self._pieces = SentencePieceProcessor(model_file=str(folder / PIECES))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit-length row for each text. It blocks, so call it in a thread."""
        ids = {text: self._ids(text) for text in texts}
        vectors: dict[str, NDArray[np.float32]] = {}
        # Texts of one length go together, which is quicker and needs no padding.
        for length, group in groupby(sorted(ids, key=lambda t: len(ids[t])), lambda t: len(ids[t])):
            alike, size = list(group), TOKENS_AT_ONCE // length
            for batch in (alike[start : start + size] for start in range(0, len(alike), size)):
                output = self._encoder.forward_batch([ids[text] for text in batch])
                means = np.array(output.last_hidden_state).mean(axis=1)
                vectors.update(zip(batch, means, strict=True))
        rows = np.array([vectors[text] for text in texts], dtype=np.float32)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows

    def _ids(self, text: str) -> list[int]:
        # The model numbers each piece one higher than sentencepiece does.
        pieces = self._pieces.encode(text)[:MOST_TOKENS]
        return [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]


def _convert(
    copy: Path | None, before_download: Callable[[], None], scratch: Path, target: Path
) -> None:
    # Imported here, because they are needed only once.
    from ctranslate2.specs import TransformerEncoderModelSpec
    from safetensors.numpy import load_file

    from countersign_runtime.models.converted.bert import bert_encoder, save_quantized

    if not copy:
        before_download()
        download(REPOSITORY, REVISION, (PIECES, WEIGHTS), scratch)
    source = copy or scratch
    spec = TransformerEncoderModelSpec(bert_encoder(load_file(source / WEIGHTS)))
    spec.config.layer_norm_epsilon = 1e-12
    save_quantized(spec, target)
    shutil.copyfile(source / PIECES, target / PIECES)
