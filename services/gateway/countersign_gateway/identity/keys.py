"""The gateway's own keys, which every replica has and the database does not."""

import hmac

from pydantic import SecretStr


class OwnKeys:
    """Derived from two secrets that only the gateway holds both of, so there is none to set up."""

    def __init__(self, one: SecretStr, other: SecretStr) -> None:
        self._root = _mac(one.get_secret_value().encode(), other.get_secret_value())

    def for_purpose(self, purpose: str) -> bytes:
        return _mac(self._root, purpose)

    def digest(self, purpose: str, *parts: str) -> str:
        """For storing what must be recognised later, and not read. No part holds a line break."""
        return _mac(self.for_purpose(purpose), "\n".join(parts)).hex()


def _mac(key: bytes, text: str) -> bytes:
    return hmac.digest(key, text.encode(), "sha256")
