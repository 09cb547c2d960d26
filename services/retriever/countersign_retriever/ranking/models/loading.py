"""Gets the models that the settings call for, or says what to do about it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from countersign_retriever.ranking.models.encoders import LargeEmbedder, Reader
from countersign_retriever.ranking.models.published import (
    EMBEDDER,
    READER,
    TOKENIZER,
    WEIGHTS,
    Model,
)
from countersign_retriever.settings import RerankerSettings
from countersign_runtime.models.converted.folder import download, make_once
from countersign_runtime.models.local import explaining_failure

_UNAVAILABLE = (
    "Could not load the reranker's models ({error}), so more questions will go to "
    "a person. Check that huggingface.co can be reached, name a folder of copies in "
    "COUNTERSIGN_SECOND_OPINION_FOLDER, or set COUNTERSIGN_SECOND_OPINION=false."
)


def fetch_models(
    settings: RerankerSettings, before_download: Callable[[Model], None] = lambda _: None
) -> dict[Model, Path]:
    """Their folders. There are none when it is turned off."""
    if not settings.second_opinion:
        return {}
    folders = {m: settings.cache_dir / "models" / m.converted_name for m in (READER, EMBEDDER)}
    with explaining_failure(_UNAVAILABLE):
        for model, folder in folders.items():
            copies = settings.second_opinion_folder
            make_once(folder, partial(_make, model, copies, before_download))
    return folders


def load_models(settings: RerankerSettings) -> tuple[Reader, LargeEmbedder] | None:
    if not (folders := fetch_models(settings)):
        return None
    with explaining_failure(_UNAVAILABLE):
        return Reader(folders[READER]), LargeEmbedder(folders[EMBEDDER])


def _make(
    model: Model,
    copies: Path | None,
    before_download: Callable[[Model], None],
    scratch: Path,
    target: Path,
) -> None:
    # Imported here, because it is needed only once.
    from countersign_retriever.ranking.models.conversion import convert

    if not copies:
        before_download(model)
        download(model.repository, model.revision, (TOKENIZER, WEIGHTS), scratch)
    convert(model, copies / model.name if copies else scratch, target)
