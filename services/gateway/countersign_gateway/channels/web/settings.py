import re
from typing import Annotated

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from countersign_gateway.identity.settings import IdentitySettings

_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(:\d+)?")
_DEFAULT_PORT = re.compile(r"^(https://.*):443$|^(http://.*):80$")


class WebSettings(IdentitySettings):
    retriever_url: str = "http://127.0.0.1:9000"
    retriever_token: SecretStr = SecretStr("unset")
    """Only for showing a cited article that has no address of its own."""
    console_url: str = "http://127.0.0.1:8001"

    allowed_origins: Annotated[tuple[str, ...], NoDecode] = ()
    """The sites that may embed the chat or call it from a browser, separated by commas."""
    chat_shop_name: str | None = None
    chat_greeting: str | None = None
    """Shown as it is written. Without it, ours is shown in the customer's language."""
    shopify_shop: str | None = None
    """Opens the route that its app proxy calls."""

    rate_limit_per_minute: int = Field(20, ge=0)
    guest_messages_per_hour: int = Field(200, gt=0)
    """For each network."""
    reply_wait_seconds: float = Field(25, gt=0)

    @field_validator("allowed_origins", mode="before")
    @classmethod
    def _as_browsers_write_them(cls, given: str | tuple[str, ...]) -> list[str]:
        listed = given.replace(",", " ").split() if isinstance(given, str) else given
        origins = [_DEFAULT_PORT.sub(r"\1\2", each.lower().rstrip("/")) for each in listed]
        if not all(map(_ORIGIN.fullmatch, origins)):
            raise ValueError("should be like https://shop.example.com, with no path or wildcard")
        return origins
