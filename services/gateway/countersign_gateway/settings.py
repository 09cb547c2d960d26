import re
from typing import Annotated, Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator
from pydantic_settings import NoDecode

from countersign_gateway.chatwoot.settings import ChatwootSettings
from countersign_runtime.settings import DatabaseSettings, ServiceSettings

_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(:\d+)?")
_DEFAULT_PORT = re.compile(r"^(https://.*):443$|^(http://.*):80$")


class GatewaySettings(ServiceSettings, DatabaseSettings, ChatwootSettings):
    port: int = 8000
    refunds_url: str
    refunds_token: SecretStr
    retriever_url: str = "http://127.0.0.1:9000"
    retriever_token: SecretStr = SecretStr("unset")
    """Only for showing a cited article that has no address of its own."""
    console_url: str = "http://127.0.0.1:8001"

    allowed_origins: Annotated[tuple[str, ...], NoDecode] = ()
    """The sites that may embed the chat or call it from a browser, separated by commas."""
    chat_shop_name: str | None = None
    chat_greeting: str = "Ask a question, check on an order or request a refund."

    jwt_secret: SecretStr | None = Field(None, min_length=32)
    jwks_url: HttpUrl | None = None
    jwt_issuer: str | None = None
    jwt_audience: str | None = None

    rate_limit_per_minute: int = Field(20, ge=0)
    reply_wait_seconds: float = Field(25, gt=0)
    turn_timeout_seconds: float = Field(60, gt=0)
    retention_days: int | None = Field(None, gt=0)
    """Since a conversation's last message. Without it, conversations are kept."""
    phone_region: str = Field("US", pattern="^[A-Z]{2}$")

    tokens_per_turn: int = Field(48_000, ge=0)
    """0 when no service has a key, which also spares each turn the bookkeeping."""
    tokens_per_conversation: int = Field(200_000, ge=0)
    tokens_per_day: int = Field(10_000_000, ge=0)

    @field_validator("allowed_origins", mode="before")
    @classmethod
    def _as_browsers_write_them(cls, given: str | tuple[str, ...]) -> list[str]:
        listed = given.replace(",", " ").split() if isinstance(given, str) else given
        origins = [_DEFAULT_PORT.sub(r"\1\2", each.lower().rstrip("/")) for each in listed]
        if not all(map(_ORIGIN.fullmatch, origins)):
            raise ValueError("should be like https://shop.example.com, with no path or wildcard")
        return origins

    @model_validator(mode="after")
    def _can_verify_tokens(self) -> Self:
        if not self.jwt_secret and not self.jwks_url:
            raise ValueError("set COUNTERSIGN_JWT_SECRET or COUNTERSIGN_JWKS_URL")
        return self
