"""What every model that runs on this machine has in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from countersign_runtime.settings import Settings


class LocalModelSettings(Settings):
    cache_dir: Path = user_cache_path("countersign")


class ModelUnavailable(Exception):
    pass


@contextmanager
def explaining_failure(message: str) -> Iterator[None]:
    """`message` says what to do about it, and has a gap for the `{error}`."""
    try:
        yield
    except Exception as error:
        raise ModelUnavailable(message.format(error=error)) from error
