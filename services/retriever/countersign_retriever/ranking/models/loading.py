"""Gets the models that the settings call for, or says what to do about it."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from countersign_retriever.ranking.models.encoders import LargeEmbedder, Reader
from countersign_retriever.ranking.models.published import (
    EMBEDDER,
    READER,
    TOKENIZER,
    WEIGHTS,
    Model,
)
from countersign_retriever.settings import RerankerSettings
from countersign_runtime.models.embedding import ModelUnavailable


def fetch_models(
    settings: RerankerSettings, before_download: Callable[[Model], None] = lambda _: None
) -> dict[Model, Path]:
    """Their folders. There are none when it is turned off."""
    if not settings.second_opinion:
        return {}
    folders = {m: settings.cache_dir / "models" / m.converted_name for m in (READER, EMBEDDER)}
    with _explaining_failure():
        for model, folder in folders.items():
            if not folder.exists():  # asked with no lock, since an image's cache is read-only
                with FileLock(f"{folder}.lock"):
                    if not folder.exists():
                        _make(model, folder, settings.second_opinion_folder, before_download)
    return folders


def load_models(settings: RerankerSettings) -> tuple[Reader, LargeEmbedder] | None:
    if not (folders := fetch_models(settings)):
        return None
    with _explaining_failure():
        return Reader(folders[READER]), LargeEmbedder(folders[EMBEDDER])


def _make(
    model: Model, folder: Path, copies: Path | None, before_download: Callable[[Model], None]
) -> None:
    # Imported here, because they are large and are needed only once.
    from huggingface_hub import hf_hub_download

    from countersign_retriever.ranking.models.conversion import convert

    # Always the same name, so that what a killed process left is cleared by the next.
    scratch = folder.with_suffix(".partial")
    shutil.rmtree(scratch, ignore_errors=True)
    (target := scratch / "converted").mkdir(parents=True)
    try:
        if not copies:
            before_download(model)
            for name in (TOKENIZER, WEIGHTS):
                hf_hub_download(model.repository, name, revision=model.revision, local_dir=scratch)
        convert(model, copies / model.name if copies else scratch, target)
        target.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ModelUnavailable(
            f"Could not load the reranker's models ({error}), so more questions will go to "
            "a person. Check that huggingface.co can be reached, name a folder of copies in "
            "COUNTERSIGN_SECOND_OPINION_FOLDER, or set COUNTERSIGN_SECOND_OPINION=false."
        ) from error
