"""Asks an OpenID Connect provider who someone is: the code flow, with PKCE, state and nonce."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx2
import structlog
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth, StarletteOAuth2App
from starlette.requests import Request

from countersign_approvals.settings import ApprovalsSettings
from countersign_approvals.staff.identities import Identity
from countersign_runtime.settings import is_loopback

log = structlog.get_logger(__name__)

CALLBACK = "/console/oidc/callback"

Flow = dict[str, Any]
"""Authlib's state, nonce and PKCE verifier, to keep for the browser until it comes back."""


class ProviderTrouble(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


class Provider:
    def __init__(self, settings: ApprovalsSettings) -> None:
        assert settings.oidc_issuer and settings.oidc_client_secret
        self._name, self._issuer = settings.oidc_name, settings.oidc_issuer
        self._callback = settings.console_url.rstrip("/") + CALLBACK
        self._registration: dict[str, Any] = {
            "client_id": settings.oidc_client_id,
            "client_secret": settings.oidc_client_secret.get_secret_value(),
            "server_metadata_url": f"{self._issuer}/.well-known/openid-configuration",
            "client_kwargs": {
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "timeout": 10,
                "verify": httpx2.create_ssl_context(),
                "trust_env": not is_loopback(urlsplit(self._issuer).hostname or ""),
            },
        }

    async def begin(self, request: Request) -> tuple[str, Flow]:
        """Where to send the browser."""
        request.scope["session"] = {}
        with self._explaining_trouble():
            redirect = await self._client().authorize_redirect(request, self._callback)
        return redirect.headers["Location"], dict(request.session)

    async def finish(self, request: Request, flow: Flow) -> Identity:
        request.scope["session"] = flow
        with self._explaining_trouble():
            claims = (await self._client().authorize_access_token(request))["userinfo"]
            label = claims.get("email") or claims.get("preferred_username") or claims["sub"]
            return Identity(issuer=self._issuer, subject=claims["sub"], label=label)

    def _client(self) -> StarletteOAuth2App:
        """A new one reads the provider's metadata, so nobody is sent to a provider that is down."""
        client: StarletteOAuth2App = OAuth().register("provider", **self._registration)
        return client

    @contextmanager
    def _explaining_trouble(self) -> Iterator[None]:
        try:
            yield
        except AuthlibBaseError as error:
            # Anyone can put words in the callback's address, so the page repeats none of them.
            log.warning("oidc_refused", error=str(error.error)[:100])
            raise ProviderTrouble(
                403,
                f"{self._name} did not confirm who you are. Try again, or use your password. "
                "If it goes on, an admin can find the cause in the approvals service's log.",
            ) from error
        except (httpx2.HTTPError, KeyError, RuntimeError, ValueError) as error:
            log.warning("oidc_unavailable", error=type(error).__name__)
            raise ProviderTrouble(
                503,
                f"{self._name} cannot be reached, or does not answer as an OIDC provider. "
                "Use your password, or try again later.",
            ) from error
