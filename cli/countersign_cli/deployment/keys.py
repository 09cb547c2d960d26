"""A deployment's secrets: made once, added to by new versions, and never replaced by accident."""

import base64
import json
import secrets
from pathlib import Path

import click
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from countersign_cli.home import read_json, write_private
from countersign_cli.stack.wiring import AUDIT_KEY, SIGNING_KEY, fresh_secrets

APPROVALS_ADMIN = "approvals-postgres.postgres"
WEAVIATE_KEY = "weaviate.api_key"
OLD_VERIFY_KEYS = "refunds.old_verify_keys"


class Keys:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "secrets.json"

    def complete(self) -> dict[str, str]:
        """Makes those that are missing."""
        kept = read_json(self.file)
        in_use = bool(kept) or any(self.file.parent.glob("*.env"))
        if lost := [name for name in (AUDIT_KEY, SIGNING_KEY) if in_use and not kept.get(name)]:
            raise click.ClickException(
                f"{self.file} has lost {' and '.join(lost)}. Restore the file from a backup: a "
                "new key could not verify what the old one wrote. To start a new deployment, "
                f"delete {self.file.parent}."
            )
        if damaged := [name for name, value in kept.items() if not isinstance(value, str)]:
            raise click.ClickException(f"{self.file}: {damaged[0]} should be a string.")
        fresh = fresh_secrets() | {
            name: secrets.token_hex(32) for name in (APPROVALS_ADMIN, WEAVIATE_KEY)
        }
        if fresh.keys() - kept.keys():
            self._save(fresh | kept)
        self._public_key(fresh | kept)
        return fresh | kept

    def rotate_signing_key(self) -> None:
        """Refunds goes on accepting the old key, for the commands that are on their way."""
        kept = self._existing()
        old = ",".join(filter(None, [self._public_key(kept), kept.get(OLD_VERIFY_KEYS)]))
        self._save(kept | {SIGNING_KEY: fresh_secrets()[SIGNING_KEY], OLD_VERIFY_KEYS: old})

    def forget_old_keys(self) -> None:
        self._save(self._existing() | {OLD_VERIFY_KEYS: ""})

    def _existing(self) -> dict[str, str]:
        if not self.file.exists():
            raise click.ClickException(f"There is no {self.file}: run `countersign deploy init`.")
        return self.complete()

    def _public_key(self, kept: dict[str, str]) -> str:
        try:
            key = Ed25519PrivateKey.from_private_bytes(base64.b64decode(kept[SIGNING_KEY]))
        except ValueError:
            raise click.ClickException(
                f"{self.file}: {SIGNING_KEY} is not a 32-byte Ed25519 private key in base64."
            ) from None
        return base64.b64encode(key.public_key().public_bytes_raw()).decode()

    def _save(self, values: dict[str, str]) -> None:
        self.file.parent.mkdir(mode=0o700, exist_ok=True)
        write_private(self.file, json.dumps(values, indent=2) + "\n")
