"""Gets the models that the settings call for, or says what to do about it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from countersign_retriever.encoders.cache import converted
from countersign_retriever.encoders.layout import EMBEDDER, READER, Model
from countersign_retriever.encoders.models import LargeEmbedder, Reader
from countersign_retriever.settings import SecondOpinionSettings
from countersign_runtime.models.embedding import ModelUnavailable


def fetch_models(
    settings: SecondOpinionSettings, before_download: Callable[[Model], None] = lambda _: None
) -> dict[Model, Path]:
    """Their folders. There are none when it is turned off."""
    if not settings.second_opinion:
        return {}
    cache, copies = settings.cache_dir, settings.second_opinion_folder
    with _explaining_failure():
        return {m: converted(m, cache, copies, before_download) for m in (READER, EMBEDDER)}


def load_models(settings: SecondOpinionSettings) -> tuple[Reader, LargeEmbedder] | None:
    if not (folders := fetch_models(settings)):
        return None
    with _explaining_failure():
        return Reader(folders[READER]), LargeEmbedder(folders[EMBEDDER])


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ModelUnavailable(
            f"Could not load the second opinion's models ({error}), so more questions will go to "
            "a person. Check that huggingface.co can be reached, name a folder of copies in "
            "COUNTERSIGN_SECOND_OPINION_FOLDER, or set COUNTERSIGN_SECOND_OPINION=false."
        ) from error
