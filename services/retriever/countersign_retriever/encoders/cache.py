"""Downloads and converts each model once."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from countersign_retriever.encoders.layout import TOKENIZER, WEIGHTS, Model


def converted(
    model: Model, cache_dir: Path, copies: Path | None, before_download: Callable[[Model], None]
) -> Path:
    """The folder of its converted files. `copies` holds the published ones, if not the hub."""
    folder = cache_dir / "models" / model.converted_name
    if folder.exists():
        return folder  # with no lock, since an image's cache is read-only
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            # Always the same name, so that what a killed process left is cleared by the next.
            scratch = folder.with_suffix(".partial")
            shutil.rmtree(scratch, ignore_errors=True)
            try:
                if not copies:
                    before_download(model)
                _make(model, copies, scratch).rename(folder)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    return folder


def _make(model: Model, copies: Path | None, scratch: Path) -> Path:
    # Imported here, because they are large and are needed only once.
    from huggingface_hub import hf_hub_download

    from countersign_retriever.encoders.conversion import convert

    target = scratch / "converted"
    target.mkdir(parents=True)
    if not copies:
        for name in (TOKENIZER, WEIGHTS):
            hf_hub_download(model.repository, name, revision=model.revision, local_dir=scratch)
    convert(model, copies / model.name if copies else scratch, target)
    return target
