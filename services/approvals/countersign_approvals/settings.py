from pydantic import SecretStr, field_validator

from countersign_approvals.signing import Signer
from countersign_runtime.settings import DatabaseSettings, ServiceSettings


class ApprovalsSettings(ServiceSettings, DatabaseSettings):
    port: int = 8001
    signing_key: SecretStr

    @field_validator("signing_key")
    @classmethod
    def _is_a_key(cls, key: SecretStr) -> SecretStr:
        Signer(key)
        return key
