from pydantic import Field, SecretStr, field_validator

from countersign_approvals.signing import Signer
from countersign_runtime.settings import DatabaseSettings, ServiceSettings


class ApprovalsSettings(ServiceSettings, DatabaseSettings):
    port: int = 8001
    signing_key: SecretStr
    audit_key: SecretStr = Field(min_length=32)
    refunds_url: str
    refunds_token: SecretStr

    @field_validator("signing_key")
    @classmethod
    def _is_a_key(cls, key: SecretStr) -> SecretStr:
        Signer(key)
        return key
