"""Makes a converted model's folder once, and opens it."""

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ctranslate2
from filelock import FileLock


def make_once(folder: Path, make: Callable[[Path, Path], None]) -> None:
    """`make` is given a scratch folder, and the folder to fill. It appears whole or not at all."""
    if folder.exists():  # asked with no lock, since an image's cache is read-only
        return
    with FileLock(f"{folder}.lock"):
        if folder.exists():
            return
        # Always the same name, so that what a killed process left is cleared by the next.
        scratch = folder.with_suffix(".partial")
        shutil.rmtree(scratch, ignore_errors=True)
        (target := scratch / "converted").mkdir(parents=True)
        try:
            make(scratch, target)
            target.rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def download(repository: str, revision: str, names: Sequence[str], into: Path) -> None:
    # Imported here, because it is large and is needed only once.
    from huggingface_hub import hf_hub_download

    for name in names:
        hf_hub_download(repository, name, revision=revision, local_dir=into)


def open_encoder(folder: Path) -> Any:
    # MKL, which it would choose on Intel, more than doubles the memory that oneDNN needs.
    os.environ.setdefault("CT2_USE_MKL", "0")
    return ctranslate2.Encoder(str(folder), intra_threads=1)
