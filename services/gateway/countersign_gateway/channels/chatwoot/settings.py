from typing import Self

from pydantic import Field, HttpUrl, SecretStr, model_validator

from countersign_runtime.settings import Settings


class ChatwootSettings(Settings):
    chatwoot_url: HttpUrl | None = None
    chatwoot_api_token: SecretStr = SecretStr("")
    chatwoot_webhook_secret: SecretStr = SecretStr("")
    chatwoot_dry_run: bool = False
    chatwoot_replies_per_hour: int = Field(30, gt=0)
    first_retry_seconds: float = Field(1, gt=0)

    @model_validator(mode="after")
    def _all_or_none(self) -> Self:
        given = [self.chatwoot_url, self.chatwoot_api_token, self.chatwoot_webhook_secret]
        if any(given) and not all(given):
            raise ValueError(
                "Chatwoot needs COUNTERSIGN_CHATWOOT_URL, _API_TOKEN and _WEBHOOK_SECRET"
            )
        return self
