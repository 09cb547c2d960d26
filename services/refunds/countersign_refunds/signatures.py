"""Checks that a command really comes from approvals."""

from base64 import b64decode
from contextlib import suppress

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from countersign_contracts.refunds import Execute


class Verifier:
    def __init__(self, keys: str) -> None:
        """Takes several keys, separated by commas, so that the signing key can be rotated."""
        try:
            self._keys = [
                Ed25519PublicKey.from_public_bytes(b64decode(key.strip(), validate=True))
                for key in keys.split(",")
            ]
        except ValueError:
            raise ValueError("is not a list of 32-byte Ed25519 public keys in base64") from None

    def accepts(self, command: Execute) -> bool:
        for key in self._keys:
            with suppress(InvalidSignature, ValueError):
                key.verify(b64decode(command.signature, validate=True), command.signed_bytes())
                return True
        return False
