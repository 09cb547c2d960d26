"""How commands reach a running stack: through each service's internal port, as the operator."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import click
import httpx2
import psutil

from countersign_cli import deployed
from countersign_cli.home import Home, read_json
from countersign_contracts.topology import ServiceName

OPERATOR = "operator"


def token_name(service: ServiceName, caller: str) -> str:
    """Where the secrets file keeps the token that `caller` shows to `service`."""
    return f"{service}.token.{caller}"


class NotRunning(click.ClickException):
    pass


@dataclass
class Stack:
    gateway_url: str
    approvals_url: str
    internal_urls: Mapping[str, str]
    operator_tokens: Mapping[str, str] = field(repr=False)

    @classmethod
    def current(cls) -> Self:
        if urls := deployed.internal_urls(os.environ):
            chat, console = (
                os.environ.get(name, "").rstrip("/")
                for name in (deployed.CHAT_URL, deployed.CONSOLE_URL)
            )
            return cls(chat, console, urls, deployed.operator_tokens(os.environ))
        home = Home.current()
        running = read_json(home.stack_file)
        # An `up` that was killed outright could not remove its file.
        if not running or not psutil.pid_exists(running["supervisor_pid"]):
            raise NotRunning(
                f"no stack is running: start `countersign up` (its home is {home.path})"
            )
        return cls.described_by(running, read_json(home.secrets_file))

    @classmethod
    def described_by(cls, running: Mapping[str, Any], secrets: Mapping[str, str]) -> Self:
        tokens = {name.value: secrets.get(token_name(name, OPERATOR), "-") for name in ServiceName}
        return cls(
            running["gateway_url"], running["approvals_url"], running["internal_urls"], tokens
        )

    def call(
        self,
        service: ServiceName,
        method: str,
        path: str,
        *,
        json: Any = None,
        content: bytes | str | None = None,
        params: Mapping[str, Any] | None = None,
        timeout: float | None = 60,
    ) -> Any:
        """The parsed answer of an internal route, or None if it has no body."""
        url, token = self._internal_port(service)
        url += path
        return self._send(
            service, method, url, token, json=json, content=content, params=params, timeout=timeout
        )

    def readiness(self, service: ServiceName) -> dict[str, str]:
        """For each of its dependencies, `ok` or what is wrong."""
        url, token = self._internal_port(service)
        return dict(self._send(service, "GET", f"{url}/readyz", token, accept=503, timeout=10))

    def customer_tokens(self, emails: Sequence[str], *, vip: bool = False) -> list[str]:
        request = {"emails": emails, "vip": vip}
        return list(self.call(ServiceName.GATEWAY, "POST", "/tokens", json=request)["tokens"])

    def call_as_customer(self, token: str, method: str, path: str, **request: Any) -> Any:
        if not self.gateway_url:
            raise click.ClickException(f"Set {deployed.CHAT_URL} to the gateway's public address.")
        url = self.gateway_url + path
        return self._send(ServiceName.GATEWAY, method, url, token, timeout=60, **request)

    def _internal_port(self, service: ServiceName) -> tuple[str, str]:
        url, token = self.internal_urls.get(service, ""), self.operator_tokens.get(service, "")
        if not url.startswith(("http://", "https://")):
            raise click.ClickException(
                f"Set {deployed.url_variable(service)} to the http(s) address of the {service} "
                "service's internal port."
            )
        if not token or not token.isascii() or not token.isprintable():
            raise click.ClickException(
                f"Set {deployed.token_variable(service)} or {deployed.SHARED_TOKEN} to the "
                f"operator's token for the {service} service."
            )
        return url, token

    def call_as_reviewer(self, token: str, method: str, path: str, **request: Any) -> Any:
        url = self.approvals_url + path
        return self._send(ServiceName.APPROVALS, method, url, token, timeout=60, **request)

    @cached_property
    def _http(self) -> httpx2.Client:
        # A proxy named in the environment must never see these tokens.
        return httpx2.Client(trust_env=False)

    def _send(
        self,
        service: ServiceName,
        method: str,
        url: str,
        token: str,
        accept: int = 200,
        **request: Any,
    ) -> Any:
        headers = {"Authorization": f"Bearer {token}"}
        try:
            response = self._http.request(method, url, headers=headers, **request)
        except httpx2.TimeoutException:
            raise click.ClickException(
                f"The {service} service did not answer in {request['timeout']} s."
            ) from None
        except (httpx2.TransportError, httpx2.InvalidURL) as error:
            raise click.ClickException(
                f"The {service} service cannot be reached ({error}). If it is restarting, try "
                "again in a moment; `countersign up` shows its state."
            ) from None
        if not response.is_success and response.status_code != accept:
            raise click.ClickException(_refusal(service, response))
        try:
            return response.json() if response.content else None
        except ValueError:
            raise click.ClickException(
                f"What answers as the {service} service sent no JSON. Check its address."
            ) from None


def _refusal(service: ServiceName, response: httpx2.Response) -> str:
    try:
        return str(response.json()["detail"])
    except (ValueError, KeyError, TypeError):
        return f"The {service} service answered {response.status_code} {response.reason_phrase}."
