from email.utils import getaddresses
from typing import Self

from pydantic import SecretStr, field_validator, model_validator

from countersign_gateway.mail.message import mailbox
from countersign_gateway.mail.server import MailServer
from countersign_runtime.settings import Settings


class MailSettings(Settings):
    smtp_url: SecretStr | None = None
    mail_from: str = ""
    """`help@shop.example`, or `Shop <help@shop.example>`."""

    @field_validator("smtp_url")
    @classmethod
    def _names_a_server(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            MailServer.at(url.get_secret_value(), "smtp")
        return url

    @model_validator(mode="after")
    def _has_a_sender(self) -> Self:
        try:
            if self.smtp_url:
                mailbox(self.sender[1])
        except ValueError:
            raise ValueError(
                "COUNTERSIGN_SMTP_URL needs COUNTERSIGN_MAIL_FROM, like help@shop.example or "
                '"Shop, Inc." <help@shop.example>'
            ) from None
        return self

    @property
    def sender(self) -> tuple[str, str]:
        """A name, which may be empty, and an address."""
        [only] = getaddresses([self.mail_from])
        return only
