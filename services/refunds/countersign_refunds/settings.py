from pydantic import Field, SecretStr, field_validator

from countersign_refunds.payouts.signatures import Verifier
from countersign_runtime.settings import DatabaseSettings, ServiceSettings


class RefundsSettings(ServiceSettings, DatabaseSettings):
    verify_keys: str
    """The public halves of approvals' signing keys, in base64, separated by commas."""
    shop_token: SecretStr | None = Field(None, min_length=32)
    """Lets the shop's backend push orders."""
    index_policy_article: bool = False

    @field_validator("verify_keys")
    @classmethod
    def _are_keys(cls, keys: str) -> str:
        Verifier(keys)
        return keys
