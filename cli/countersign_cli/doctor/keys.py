"""Checks keys by their shape. A provider is called only when that is asked for."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping

import httpx2
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from countersign_cli.doctor.findings import Finding

_STRIPE_KEY = "COUNTERSIGN_STRIPE_API_KEY"
_STRIPE_WEBHOOK_SECRET = "COUNTERSIGN_STRIPE_WEBHOOK_SECRET"


def check_signing_pair(signing_key: str, verify_keys: str | None) -> Finding:
    """`verify_keys` is None for the local stack, where `up` derives it."""
    try:
        key = Ed25519PrivateKey.from_private_bytes(b64decode(signing_key, validate=True))
    except ValueError:
        detail = "The signing key is not a 32-byte Ed25519 key in base64."
        return Finding("wrong", "signing key", detail, "Restore it from a backup.")
    public = b64encode(key.public_key().public_bytes_raw()).decode()
    if verify_keys is not None and public not in map(str.strip, verify_keys.split(",")):
        detail = "Refunds would refuse what approvals signs, so nothing would be paid."
        return Finding("wrong", "signing key", detail, f"Add {public} to COUNTERSIGN_VERIFY_KEYS.")
    return Finding("ok", "signing key", "Refunds can verify what approvals signs.")


def check_provider_keys(environment: Mapping[str, str], *, call: bool) -> Iterator[Finding]:
    if key := environment.get("ANTHROPIC_API_KEY"):
        base = environment.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
        found = _by_shape("anthropic", "ANTHROPIC_API_KEY", key, "sk-ant-")
        if call and found.status == "ok":
            headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
            found = _by_calling("anthropic", f"{base.rstrip('/')}/v1/models?limit=1", headers)
        yield found
        sent = "Claude is sent masked messages, articles, and orders with their shipping addresses."
        yield Finding("note", "privacy", sent)
    else:
        keyless = "No key: answers quote the help center, and requests are read locally."
        yield Finding("note", "anthropic", keyless)

    if key := environment.get(_STRIPE_KEY):
        base = environment.get("COUNTERSIGN_STRIPE_API_BASE") or "https://api.stripe.com"
        found = _by_shape("stripe", _STRIPE_KEY, key, "sk_", "rk_")
        if call and found.status == "ok":
            headers = {"Authorization": f"Bearer {key}"}
            found = _by_calling("stripe", f"{base.rstrip('/')}/v1/refunds?limit=1", headers)
        yield found
    else:
        yield Finding("note", "stripe", "No key: payouts are recorded for the shop to send.")
    if secret := environment.get(_STRIPE_WEBHOOK_SECRET):
        yield _by_shape("stripe", _STRIPE_WEBHOOK_SECRET, secret, "whsec_")


def _by_shape(check: str, variable: str, key: str, *beginnings: str) -> Finding:
    if key.startswith(beginnings) and re.fullmatch(r"[\w+/=-]+", key, re.ASCII):
        return Finding("ok", check, f"{variable} has the right shape. It was not tried.")
    detail = f"{variable} should begin {' or '.join(beginnings)} and hold no spaces or quotes."
    return Finding("wrong", check, detail, "Copy it again from the provider's dashboard.")


def _by_calling(check: str, url: str, headers: Mapping[str, str]) -> Finding:
    try:
        status = httpx2.get(url, headers=headers, timeout=10).status_code
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        detail = f"The provider cannot be reached ({type(error).__name__})."
        return Finding("wrong", check, detail, "Check the network and the base address.")
    if status == 200:
        return Finding("ok", check, "The provider accepts the key.")
    fix = "Check the key and its permissions." if status in (401, 403) else "Try again later."
    return Finding("wrong", check, f"The provider answered {status}.", fix)
