"""The classifier's settings."""

from pathlib import Path

from countersign_runtime.embedding import EmbeddingSettings
from countersign_runtime.settings import ServiceSettings


class ClassifierSettings(ServiceSettings, EmbeddingSettings):
    classifier_examples: Path | None = None
    """A folder of the shop's own labelled messages, learnt beside the ones that ship."""
