"""What every model that runs on this machine has in common."""

from pathlib import Path

from platformdirs import user_cache_path

from countersign_runtime.settings import Settings


class LocalModelSettings(Settings):
    cache_dir: Path = user_cache_path("countersign")


class ModelUnavailable(Exception):
    pass
