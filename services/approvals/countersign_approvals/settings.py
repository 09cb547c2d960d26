from pydantic import Field, SecretStr, field_validator

from countersign_approvals.mcp.settings import McpSettings
from countersign_approvals.signing import Signer
from countersign_runtime.settings import DatabaseSettings, ServiceSettings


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
    """As reviewers reach it: for links in alerts, and `https` makes the cookie a secure one."""
    jaeger_url: str | None = None
    alert_webhook_url: SecretStr | None = None
    first_retry_seconds: float = Field(1, gt=0)
    overdue_after_hours: float = Field(4, gt=0)
    expire_after_hours: float = Field(168, gt=0)
    deadline_check_seconds: float = Field(15, gt=0)

    @field_validator("signing_key")
    @classmethod
    def _is_a_key(cls, key: SecretStr) -> SecretStr:
        Signer(key)
        return key
