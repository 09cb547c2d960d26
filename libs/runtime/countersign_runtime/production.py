"""What a service refuses to start with when COUNTERSIGN_ENVIRONMENT is `production`."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qs, unquote, urlsplit

from pydantic import SecretStr

from countersign_runtime.settings import PREFIX, ServiceSettings

MIN_LENGTH = 32
MIN_DIFFERENT_CHARACTERS = 8
_PLACEHOLDER = re.compile(
    r"change.?(me|this)|replace.?me|placeholder|example|password|secret|your[-_ ]|x{6}|<.*>", re.I
)
# Someone else chooses how long these are.
_ISSUED_ELSEWHERE = (
    "anthropic_",
    "chatwoot_",
    "mail_oauth_",
    "mcp_",
    "oidc_",
    "shopify_",
    "stripe_",
    "woocommerce_",
)


def require_fit_for_production(settings: ServiceSettings) -> None:
    """Exits with the name of each unfit variable, and never with its value."""
    if settings.environment != "production":
        return
    mistakes = [f"{PREFIX}DEMO: lets anyone approve refunds"] if settings.demo else []
    for field, secret in _secrets(settings):
        if weakness := _weakness(secret, ours=not field.startswith(_ISSUED_ELSEWHERE)):
            alias = type(settings).model_fields[field].validation_alias
            part = "its password " if field == "database_url" else ""
            mistakes.append(f"{alias or PREFIX + field.upper()}: {part}{weakness}")
    if mistakes:
        raise SystemExit("Invalid settings for production: " + "; ".join(dict.fromkeys(mistakes)))


def _secrets(settings: ServiceSettings) -> Iterator[tuple[str, str]]:
    for field, value in settings:
        if field == "internal_tokens":
            yield from ((field, token.get_secret_value()) for token in value.values())
        elif not isinstance(value, SecretStr) or field not in settings.model_fields_set:
            continue
        elif field == "database_url":
            # Without one, it signs in some other way, such as by a certificate.
            url = urlsplit(value.get_secret_value())
            passwords = [unquote(url.password or ""), *parse_qs(url.query).get("password", [])]
            yield from ((field, password) for password in passwords if password)
        elif not field.endswith("_url"):
            yield field, value.get_secret_value()


def _weakness(secret: str, *, ours: bool) -> str | None:
    if _PLACEHOLDER.search(secret):
        return "looks like a placeholder"
    if ours and (len(secret) < MIN_LENGTH or len(set(secret)) < MIN_DIFFERENT_CHARACTERS):
        return f"needs at least {MIN_LENGTH} random characters, as from `openssl rand -hex 32`"
    return None
