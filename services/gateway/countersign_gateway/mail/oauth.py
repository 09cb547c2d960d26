"""OAuth2 access tokens for a mailbox at Google or Microsoft."""

import asyncio
import time

import httpx2

from countersign_gateway.mail.server import AccessToken, MailServer
from countersign_gateway.mail.settings import MailSettings
from countersign_runtime.failures import NotYet

GOOGLE = "https://oauth2.googleapis.com/token"
MICROSOFT = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token"
MICROSOFT_SCOPE = "https://outlook.office365.com/.default"
# Well short of the hour that a token lasts, so that one which was revoked is soon replaced.
KEPT_SECONDS = 600


def access_token_for(server: MailServer, settings: MailSettings) -> AccessToken | None:
    """A server that has a password of its own is another company's, and never gets the token."""
    uses_oauth = settings.mail_oauth_client_id and server.user and not server.password
    return _Tokens(settings).current if uses_oauth else None


class _Tokens:
    def __init__(self, settings: MailSettings) -> None:
        self._form = {
            "client_id": settings.mail_oauth_client_id,
            "client_secret": settings.mail_oauth_client_secret.get_secret_value(),
        }
        if tenant := settings.mail_oauth_tenant:
            url = MICROSOFT.format(tenant=tenant)
            self._form |= {"grant_type": "client_credentials", "scope": MICROSOFT_SCOPE}
        else:
            url, refresh_token = GOOGLE, settings.mail_oauth_refresh_token.get_secret_value()
            self._form |= {"grant_type": "refresh_token", "refresh_token": refresh_token}
        self._url = str(settings.mail_oauth_token_url or url)
        self._token, self._good_until, self._asking = "", 0.0, asyncio.Lock()

    async def current(self) -> str:
        async with self._asking:
            if time.monotonic() >= self._good_until:
                self._token, seconds = await self._ask()
                self._good_until = time.monotonic() + min(seconds / 2, KEPT_SECONDS)
            return self._token

    async def _ask(self) -> tuple[str, float]:
        try:
            async with httpx2.AsyncClient(timeout=20) as client:
                answer = (await client.post(self._url, data=self._form)).json()
        except (httpx2.HTTPError, ValueError) as error:
            raise NotYet(f"The OAuth2 server gave no answer ({type(error).__name__})") from None
        if "access_token" not in answer:
            why = f"{answer.get('error')}: {answer.get('error_description', '')}".strip(": ")
            raise NotYet(f"COUNTERSIGN_MAIL_OAUTH_* was refused: {why}")
        return answer["access_token"], float(answer.get("expires_in", KEPT_SECONDS))
