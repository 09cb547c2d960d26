"""The retriever's settings."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from countersign_runtime.models.claude.settings import ClaudeSettings
from countersign_runtime.models.embedding import EmbeddingSettings
from countersign_runtime.settings import DatabaseSettings, ServiceSettings, Settings


class AnswerSettings(Settings):
    min_relevance: float = Field(0.5, gt=0, le=1)
    """The relevance gate. Higher hands off more questions and answers fewer wrongly."""
    min_relevance_with_model: float = Field(0.03, ge=0, le=1)
    """Lower, because a model can say that the passages do not answer the question."""
    min_faithfulness: float = Field(0.8, ge=0, le=1)
    min_answer_confidence: float = Field(0.4, ge=0, le=1)
    """Below it, a person gets the question."""
    sure_answer_confidence: float = Field(0.7, ge=0, le=1)
    """Below it, an answer is uncertain."""
    review_drafts: Literal["none", "uncertain", "all"] = "none"
    """Which answers wait for a person before the customer sees them."""


class SecondOpinionSettings(EmbeddingSettings):
    second_opinion: bool = True
    """Whether two larger local models judge doubtful passages before one is quoted."""
    second_opinion_folder: Path | None = None
    """Holds a copy of each model's repository, for a machine that cannot download them."""


class RetrieverSettings(
    ServiceSettings, DatabaseSettings, SecondOpinionSettings, ClaudeSettings, AnswerSettings
):
    pass
