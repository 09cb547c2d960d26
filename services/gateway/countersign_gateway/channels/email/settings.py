from typing import Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator

from countersign_gateway.mail.server import MailServer
from countersign_gateway.mail.settings import MailSettings
from countersign_runtime.settings import is_loopback


class EmailSettings(MailSettings):
    imap_url: SecretStr | None = None
    chat_url: HttpUrl | None = None
    """The gateway's public address, for the links in mail."""
    chat_shop_name: str | None = None
    mail_poll_seconds: float = Field(15, gt=0)
    mail_replies_per_day: int = Field(20, gt=0)
    mail_unseen_seconds: float = Field(120, gt=0)

    @field_validator("imap_url")
    @classmethod
    def _names_an_account(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not MailServer.at(url.get_secret_value(), "imap").user:
            raise ValueError("should name the account, as in imaps://user:password@host")
        return url

    @model_validator(mode="after")
    def _can_answer(self) -> Self:
        if (server := self.imap_server) is None:
            return self
        if not self.smtp_url:
            raise ValueError("COUNTERSIGN_IMAP_URL needs COUNTERSIGN_SMTP_URL, to reply")
        if not (server.password or self.mail_oauth_client_id):
            raise ValueError("COUNTERSIGN_IMAP_URL needs a password, or COUNTERSIGN_MAIL_OAUTH_*")
        url = self.chat_url
        is_public = url and url.scheme == "https" and not is_loopback(url.host or "")
        if not (url and url.path == "/" and (is_public or is_loopback(server.host))):
            raise ValueError(
                "COUNTERSIGN_IMAP_URL needs COUNTERSIGN_CHAT_URL, where customers reach the "
                "gateway to confirm a request: like https://support.shop.example, with no path"
            )
        return self

    @property
    def imap_server(self) -> MailServer | None:
        return MailServer.at(self.imap_url.get_secret_value(), "imap") if self.imap_url else None
