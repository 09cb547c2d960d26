from typing import Self

from pydantic import Field, HttpUrl, SecretStr, model_validator

from countersign_runtime.settings import DatabaseSettings, ServiceSettings


class GatewaySettings(ServiceSettings, DatabaseSettings):
    port: int = 8000
    refunds_url: str
    refunds_token: SecretStr

    jwt_secret: SecretStr | None = Field(None, min_length=32)
    jwks_url: HttpUrl | None = None
    jwt_issuer: str | None = None
    jwt_audience: str | None = None

    rate_limit_per_minute: int = Field(20, ge=0)
    reply_wait_seconds: float = Field(25, gt=0)
    turn_timeout_seconds: float = Field(60, gt=0)
    phone_region: str = Field("US", pattern="^[A-Z]{2}$")

    tokens_per_turn: int = Field(32_000, ge=0)
    """0 when no service has a key, which also spares each turn the bookkeeping."""
    tokens_per_conversation: int = Field(200_000, ge=0)
    tokens_per_day: int = Field(10_000_000, ge=0)

    @model_validator(mode="after")
    def _can_verify_tokens(self) -> Self:
        if not self.jwt_secret and not self.jwks_url:
            raise ValueError("set COUNTERSIGN_JWT_SECRET or COUNTERSIGN_JWKS_URL")
        return self
