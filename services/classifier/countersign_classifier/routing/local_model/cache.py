"""Trains once for each set of examples, and keeps the result for every later start."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import structlog

from countersign_classifier.routing.local_model.embedder import Embedder
from countersign_classifier.routing.local_model.examples import Example
from countersign_classifier.routing.local_model.model import Model
from countersign_contracts.language import LANGUAGES
from countersign_runtime.failures import describe

log = structlog.get_logger(__name__)

# Their source is part of the key, so nobody has to remember to raise a version.
_SOURCES_THAT_SHAPE_THE_MODEL = (
    "model.py",
    "ngrams.py",
    "training.py",
    "../labels.py",
    "../normalizing.py",
    "../traits.py",
    *(f"../languages/{code}.toml" for code in LANGUAGES),
)
_UNUSABLE = (OSError, ValueError, KeyError, EOFError, BadZipFile)


def trained_model(
    examples: Sequence[Example],
    embedder: Embedder,
    cache_dir: Path,
    after_caching: Callable[[], None] = lambda: None,
) -> Model:
    path = cache_dir / "classifier" / f"{_fingerprint(examples, embedder.name)}.npz"
    try:
        return Model.load(path)
    except FileNotFoundError:
        log.info("training the classifier", examples=len(examples))
    except _UNUSABLE as error:
        log.warning("training again: the cached model is unreadable", reason=describe(error))
    # Imported here so that a warm start does not pay for scikit-learn.
    from countersign_classifier.routing.local_model.training import train

    model = train(examples, embedder.embed)
    try:
        _save_atomically(model, path)
        Model.load(path)  # or a caller that starts over would train for ever
    except _UNUSABLE as error:
        log.warning("the model is not cached, so each start will train", reason=describe(error))
    else:
        after_caching()
    return model


def _fingerprint(examples: Sequence[Example], embedding_model: str) -> str:
    digest = hashlib.sha256(json.dumps([embedding_model, examples]).encode())
    for source in _SOURCES_THAT_SHAPE_THE_MODEL:
        digest.update((Path(__file__).parent / source).read_bytes())
    return digest.hexdigest()[:24]


def _save_atomically(model: Model, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        with draft.open("wb") as file:
            model.save(file)
        draft.replace(path)
