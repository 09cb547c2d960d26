"""Downloads the embedding model once, before two services would each try to.

It runs as a process of its own, so that `up` does not hold the model in memory.
"""

import subprocess
import sys

import click

from countersign_cli.stack.child import dying_with_us


def ensure_model() -> None:
    command = [sys.executable, "-P", "-m", __name__]
    if subprocess.run(command, start_new_session=True, preexec_fn=dying_with_us()).returncode:
        raise click.exceptions.Exit(1)  # it has said why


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
