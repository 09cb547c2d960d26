"""Downloads the embedding model once, before two services would each try to.

It runs as a process of its own, so that `up` does not hold the model in memory.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from countersign_cli.stack.child import dying_with_us


@contextmanager
def ensuring_model() -> Iterator[None]:
    """Does it while the block runs, and then waits: even finding it cached takes seconds."""
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, start_new_session=True, preexec_fn=dying_with_us()) as loading:
        try:
            yield
            if loading.wait():
                raise click.exceptions.Exit(1)  # it has said why
        finally:
            loading.kill()


def _load_model() -> None:
    from countersign_runtime.embedding import Embedder, EmbeddingSettings, ModelUnavailable
    from countersign_runtime.settings import load

    settings = load(EmbeddingSettings)
    notice = f"Fetching the embedding model {settings.embedding_model} (first start only)"
    try:
        Embedder(settings, before_download=lambda: click.echo(notice))
    except ModelUnavailable as error:
        raise SystemExit(f"Error: {error}") from None


if __name__ == "__main__":
    _load_model()
