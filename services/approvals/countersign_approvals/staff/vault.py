"""Encrypts what must be read back, under a key that the database does not hold."""

import hmac
import json
from base64 import urlsafe_b64encode
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from pydantic import SecretStr


class Vault:
    """Each purpose derives keys of its own from the audit key, the one that is never rotated."""

    def __init__(self, audit_key: SecretStr, purpose: str) -> None:
        def derived(use: str) -> bytes:
            label = f"key to {use} {purpose}".encode()
            return hmac.digest(audit_key.get_secret_value().encode(), label, "sha256")

        self._fernet = Fernet(urlsafe_b64encode(derived("seal")))
        self._hash_key = derived("hash")

    def seal(self, value: Any) -> str:
        return self._fernet.encrypt(json.dumps(value).encode()).decode()

    def open(self, sealed: str, *, within_seconds: int | None = None) -> Any:
        """None if it is forged, too old, or sealed under another key."""
        try:
            return json.loads(self._fernet.decrypt(sealed.encode(), within_seconds))
        except InvalidToken:
            return None

    def digest(self, text: str) -> str:
        return hmac.new(self._hash_key, text.encode(), "sha256").hexdigest()
