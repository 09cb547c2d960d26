"""Downloads the local models once, before two services would each try to.

It runs as a process of its own, so that `up` does not hold the models in memory.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from countersign_cli.stack.child import dying_with_us


@contextmanager
def ensuring_models() -> Iterator[None]:
    """Does it while the block runs, and then waits: even finding them cached takes seconds."""
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, start_new_session=True, preexec_fn=dying_with_us()) as loading:
        try:
            yield
            if loading.wait():
                raise click.exceptions.Exit(1)  # it has said why
        finally:
            loading.kill()


def _load_models() -> None:
    from countersign_classifier.routing.local_model import embedder as multilingual
    from countersign_retriever.ranking.models.loading import fetch_models
    from countersign_retriever.ranking.models.published import Model
    from countersign_retriever.settings import RerankerSettings
    from countersign_runtime.models.embedding import Embedder
    from countersign_runtime.models.local import ModelUnavailable
    from countersign_runtime.settings import load

    def announce(model: Model) -> None:
        click.echo(f"Fetching {model.repository}, 440 MB, to judge answers (first start only)")

    settings = load(RerankerSettings)
    notice = f"Fetching the embedding model {settings.embedding_model} (first start only)"
    for_routing = f"Fetching {multilingual.REPOSITORY}, 480 MB, to read messages (first start only)"
    try:
        multilingual.fetch(load(multilingual.EmbedderSettings), lambda: click.echo(for_routing))
        Embedder(settings, before_download=lambda: click.echo(notice))
    except ModelUnavailable as error:
        raise SystemExit(f"Error: {error}") from None
    try:
        fetch_models(settings, announce)
    except ModelUnavailable as error:
        click.echo(f"Warning: {error}", err=True)


if __name__ == "__main__":
    _load_models()
