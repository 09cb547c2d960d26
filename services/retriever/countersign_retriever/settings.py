"""The retriever's settings."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, AnyHttpUrl, Field, SecretStr

from countersign_runtime.models.claude.settings import ClaudeSettings
from countersign_runtime.models.embedding import EmbeddingSettings
from countersign_runtime.settings import DatabaseSettings, ServiceSettings, Settings

GRPC_PORT = 50051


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


class RerankerSettings(EmbeddingSettings):
    second_opinion: bool = True
    """Whether two larger local models judge doubtful passages before one is quoted."""
    second_opinion_folder: Path | None = None
    """Holds a copy of each model's repository, for a machine that cannot download them."""


def _only_a_server(url: AnyHttpUrl) -> AnyHttpUrl:
    if url.path not in (None, "/") or url.username or url.query:
        raise ValueError("must be only a scheme, a host and a port, like http://weaviate:8080")
    return url


def _host_and_port(address: str) -> str:
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise ValueError(f"must be a host and a port, like weaviate:{GRPC_PORT}")
    return address


class WeaviateSettings(Settings):
    """Without a URL, the index is in the retriever's own process."""

    weaviate_url: Annotated[AnyHttpUrl, AfterValidator(_only_a_server)] | None = None
    weaviate_grpc: Annotated[str, AfterValidator(_host_and_port)] | None = None
    """By default the URL's host and port 50051. It uses TLS if the URL does."""
    weaviate_api_key: SecretStr | None = None


class RetrieverSettings(
    ServiceSettings,
    DatabaseSettings,
    RerankerSettings,
    ClaudeSettings,
    AnswerSettings,
    WeaviateSettings,
):
    pass
