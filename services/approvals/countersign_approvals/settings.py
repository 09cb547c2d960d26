from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from countersign_approvals.mcp.settings import McpSettings
from countersign_approvals.signing import Signer
from countersign_runtime.settings import DatabaseSettings, ServiceSettings, is_loopback


class ApprovalsSettings(ServiceSettings, DatabaseSettings, McpSettings):
    port: int = 8001
    signing_key: SecretStr
    audit_key: SecretStr = Field(min_length=32)
    refunds_url: str
    refunds_token: SecretStr
    gateway_url: str
    gateway_token: SecretStr
    retriever_url: str
    retriever_token: SecretStr

    console_url: str = "http://127.0.0.1:8001"
    """As reviewers reach it: for links in alerts, and for how they sign in."""
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    jaeger_url: str | None = None
    alert_webhook_url: SecretStr | None = None
    first_retry_seconds: float = Field(1, gt=0)
    overdue_after_hours: float = Field(4, gt=0)
    expire_after_hours: float = Field(168, gt=0)
    retention_days: int | None = Field(None, gt=0)
    deadline_check_seconds: float = Field(15, gt=0)

    @field_validator("signing_key")
    @classmethod
    def _is_a_key(cls, key: SecretStr) -> SecretStr:
        Signer(key)
        return key

    @field_validator("oidc_issuer")
    @classmethod
    def _is_private(cls, issuer: str | None) -> str | None:
        if issuer is None:
            return None
        url = urlsplit(issuer)
        schemes = ("https", "http") if is_loopback(url.hostname or "") else ("https",)
        if not url.hostname or url.scheme not in schemes:
            raise ValueError("must be an https:// address, unless it is on this machine")
        # Providers show either address. Identities are kept under this one, however it was typed.
        return issuer.strip().removesuffix("/.well-known/openid-configuration").rstrip("/")

    @model_validator(mode="after")
    def _has_all_of_oidc_or_none(self) -> Self:
        given = (self.oidc_issuer, self.oidc_client_id, self.oidc_client_secret)
        if any(given) and not all(given):
            raise ValueError(
                "COUNTERSIGN_OIDC_ISSUER, _CLIENT_ID and _CLIENT_SECRET are all needed"
            )
        return self

    @property
    def oidc_name(self) -> str | None:
        return urlsplit(self.oidc_issuer or "").hostname

    @property
    def https(self) -> bool:
        return self.console_url.startswith("https:")

    @property
    def console_is_private(self) -> bool:
        """A deployment may be behind a proxy, though nobody has told it its address."""
        hosts = (self.host, urlsplit(self.console_url).hostname or "")
        return all(map(is_loopback, hosts)) and self.environment != "production"
