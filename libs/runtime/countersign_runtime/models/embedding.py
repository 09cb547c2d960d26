"""The local sentence-embedding model that the help center is searched with."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from loguru import logger as fastembed_log
from numpy.typing import NDArray

from countersign_runtime.models.local import LocalModelSettings, ModelUnavailable

Vectors = NDArray[np.float32]


class EmbeddingSettings(LocalModelSettings):
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    """A model that fastembed lists, or any mean-pooled ONNX model on Hugging Face."""
    embedding_file: str = "onnx/model_quantized.onnx"
    embedding_folder: Path | None = None
    """A copy of the model's repository, for a machine that cannot download it."""


class Embedder:
    def __init__(
        self, settings: EmbeddingSettings, before_download: Callable[[], None] = lambda: None
    ) -> None:
        self.name = f"{settings.embedding_model}:{settings.embedding_file}"
        _register(settings)
        try:
            self._model = _load(settings, before_download)
        except Exception as error:
            raise ModelUnavailable(
                f"Could not load the embedding model {settings.embedding_model} ({error}). "
                "Check that huggingface.co can be reached, or copy the model's files here "
                "and name their folder in COUNTERSIGN_EMBEDDING_FOLDER."
            ) from error

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit-length row for each text. It blocks, so call it in a thread."""
        # One at a time: a quantized model scales by its batch, so a text's vector would
        # otherwise depend on its neighbours. It also saves the padding.
        return np.array(list(self._model.embed(texts, batch_size=1)), dtype=np.float32)


def _register(settings: EmbeddingSettings) -> None:
    known = {model["model"] for model in TextEmbedding.list_supported_models()}
    if settings.embedding_model not in known:
        TextEmbedding.add_custom_model(
            settings.embedding_model,
            PoolingType.MEAN,
            normalization=True,
            sources=ModelSource(hf=settings.embedding_model),
            dim=1,  # fastembed only reports this; the model's own output decides
            model_file=settings.embedding_file,
        )


def _load(settings: EmbeddingSettings, before_download: Callable[[], None]) -> TextEmbedding:
    def model(*, offline: bool) -> TextEmbedding:
        return TextEmbedding(
            settings.embedding_model,
            cache_dir=str(settings.cache_dir / "models"),
            threads=1,
            local_files_only=offline,
            specific_model_path=settings.embedding_folder and str(settings.embedding_folder),
        )

    fastembed_log.disable("fastembed")  # it reports a model that is not cached yet as an error
    try:
        return model(offline=True)
    except Exception:
        if settings.embedding_folder:
            raise
    finally:
        fastembed_log.enable("fastembed")
    before_download()
    return model(offline=False)
