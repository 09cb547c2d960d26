from typing import Self

from pydantic import Field, HttpUrl, SecretStr, model_validator

from countersign_runtime.settings import ServiceSettings


class IdentitySettings(ServiceSettings):
    jwt_secret: SecretStr | None = Field(None, min_length=32)
    jwks_url: HttpUrl | None = None
    jwt_issuer: str | None = None
    jwt_audience: str | None = None
    guests: bool = False

    @property
    def admits_guests(self) -> bool:
        return self.guests or self.demo

    @model_validator(mode="after")
    def _can_verify_tokens(self) -> Self:
        if not self.jwt_secret and not self.jwks_url:
            raise ValueError("set COUNTERSIGN_JWT_SECRET or COUNTERSIGN_JWKS_URL")
        return self
