"""The one place that can make a command that refunds will accept."""

from base64 import b64decode, b64encode

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import SecretStr

from countersign_contracts.refunds import Execute


class Signer:
    def __init__(self, key: SecretStr) -> None:
        try:
            raw = b64decode(key.get_secret_value(), validate=True)
            self._key = Ed25519PrivateKey.from_private_bytes(raw)
        except ValueError:
            raise ValueError("is not a 32-byte Ed25519 private key in base64") from None

    def sign(self, command: Execute) -> Execute:
        signature = b64encode(self._key.sign(command.signed_bytes())).decode()
        return command.model_copy(update={"signature": signature})
