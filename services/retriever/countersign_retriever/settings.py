"""The retriever's settings."""

from pydantic import Field

from countersign_runtime.embedding import EmbeddingSettings
from countersign_runtime.settings import DatabaseSettings, ServiceSettings


class RetrieverSettings(ServiceSettings, DatabaseSettings, EmbeddingSettings):
    min_relevance: float = Field(0.5, gt=0, le=1)
    """The relevance gate. Higher hands off more questions and answers fewer wrongly."""
