from pydantic import BaseModel, Field, SecretStr

from countersign_runtime.settings import Settings


class Price(BaseModel):
    """Dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ClaudeSettings(Settings):
    anthropic_api_key: SecretStr | None = Field(None, validation_alias="ANTHROPIC_API_KEY")
    anthropic_base_url: str | None = Field(None, validation_alias="ANTHROPIC_BASE_URL")
    classifier_model: str = "claude-haiku-5-5"
    answer_model: str = "claude-sonnet-5-5"
    judge_model: str = "claude-haiku-5-5"
    fallback_model: str = "claude-sonnet-5"
    """Tried once when the provider fails. `none` turns that off."""
    model_deadline_seconds: float = Field(15, gt=0)
    model_prices: dict[str, Price] = {}
    """For models whose price is not known, or not yours."""
