from email.utils import getaddresses
from typing import Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator

from countersign_gateway.mail.message import mailbox
from countersign_gateway.mail.server import MailServer
from countersign_runtime.settings import Settings, is_loopback


class MailSettings(Settings):
    smtp_url: SecretStr | None = None
    mail_from: str = ""
    """`help@shop.example`, or `Shop <help@shop.example>`."""

    mail_oauth_client_id: str = ""
    mail_oauth_client_secret: SecretStr = SecretStr("")
    mail_oauth_refresh_token: SecretStr = SecretStr("")
    """Google's."""
    mail_oauth_tenant: str = Field("", pattern=r"^[\w.-]*$")
    """Microsoft's."""
    mail_oauth_token_url: HttpUrl | None = None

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

    @model_validator(mode="after")
    def _has_one_whole_oauth_client(self) -> Self:
        client = [self.mail_oauth_client_id, self.mail_oauth_client_secret]
        grants = [self.mail_oauth_refresh_token, self.mail_oauth_tenant]
        if any([*client, *grants]) and not (all(client) and any(grants) and not all(grants)):
            raise ValueError(
                "OAuth2 needs COUNTERSIGN_MAIL_OAUTH_CLIENT_ID and _CLIENT_SECRET, with either "
                "_REFRESH_TOKEN for Google or _TENANT for Microsoft"
            )
        url = self.mail_oauth_token_url
        if url and url.scheme != "https" and not is_loopback(url.host or ""):
            raise ValueError("COUNTERSIGN_MAIL_OAUTH_TOKEN_URL should begin with https://")
        return self

    @property
    def sender(self) -> tuple[str, str]:
        """A name, which may be empty, and an address."""
        [only] = getaddresses([self.mail_from])
        return only
