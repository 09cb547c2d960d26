"""Shopify's Admin GraphQL API: its token, its allowance of points, and its ways of failing."""

import asyncio
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from countersign_contracts.base import now
from countersign_refunds.shops.live.shop import AccessRefused, Throttled, Unavailable
from countersign_runtime.failures import describe

API_VERSION = "2026-10"
MOST_POINTS = 1000
"""That one query may ask for."""

Json = dict[str, Any]

_ATTEMPTS = 3
_RENEW_EARLY_SECONDS = 300
_SPARED_POINTS = 500
_SHUT_OUT = {
    401: "Shopify does not accept the app's token. Is the app still installed?",
    402: "Shopify has frozen the shop until its bill is paid.",
    403: "Shopify does not let the app in. Is it still installed?",
    404: "Shopify has no such shop. Check COUNTERSIGN_SHOPIFY_SHOP.",
    423: "Shopify has locked the shop.",
}


class _NoAnswer(Unavailable):
    """The request may have arrived."""


class Unconfirmed(Unavailable):
    """A mutation may or may not have been made."""


class Rejected(Exception):
    """Shopify has refused a mutation, in these words."""


@dataclass(frozen=True)
class Answer:
    data: Json
    points: float
    """What the query asked for, which is the most that it could have cost."""
    at: datetime
    """By Shopify's clock."""


@dataclass(frozen=True)
class _Allowance:
    most: float = MOST_POINTS
    left: float = MOST_POINTS
    per_second: float = 100
    as_of: float = 0

    def seconds_until(self, points: float) -> float:
        missing = min(points, self.most) - self.left
        return max(0, missing / self.per_second - (time.monotonic() - self.as_of))


class Client:
    def __init__(self, url: str, client_id: str, client_secret: str, timeout: float) -> None:
        verify = not url.startswith("http://")  # loading certificates is slow
        self._http = httpx2.AsyncClient(base_url=url, timeout=timeout, verify=verify)
        self._credentials = {"client_id": client_id, "client_secret": client_secret}
        self._token, self._token_until, self._renewing = "", 0.0, asyncio.Lock()
        self._allowance = _Allowance()

    async def read(self, query: str, **variables: Any) -> Json:
        return (await self.ask(query, variables)).data

    async def change(self, mutation: str, **variables: Any) -> Json:
        """The payload of its one field, which must select `userErrors { message }`."""
        try:
            [payload] = (await self.ask(mutation, variables)).data.values()
        except _NoAnswer as error:
            raise Unconfirmed(str(error)) from error
        if errors := payload["userErrors"]:
            raise Rejected(_sentences(errors))
        return dict(payload)

    async def ask(self, query: str, variables: Mapping[str, Any]) -> Answer:
        for attempt in range(1, _ATTEMPTS + 1):
            response = await self._send({"query": query, "variables": variables})
            body = _json(response)
            points = self._note_cost(body.get("extensions", {}).get("cost"))
            errors = body.get("errors") or []
            if "THROTTLED" not in map(_code, errors):
                break
            wait = self._allowance.seconds_until(points)
            if attempt == _ATTEMPTS:
                raise Throttled("Shopify asks for a pause.", wait)
            await asyncio.sleep(wait)
        if errors:
            raise _failure(errors, is_mutation=query.lstrip().startswith("mutation"))
        date = response.headers.get("Date")
        return Answer(body["data"], points, parsedate_to_datetime(date) if date else now())

    async def give_way(self, points: float) -> None:
        """For work that can wait, so that a customer's request still finds points to spend."""
        await asyncio.sleep(self._allowance.seconds_until(points + _SPARED_POINTS))

    async def close(self) -> None:
        await self._http.aclose()

    async def _send(self, request: Json) -> httpx2.Response:
        path, token = f"/admin/api/{API_VERSION}/graphql.json", await self._token_but("")
        response = await self._post(path, json=request, headers={"X-Shopify-Access-Token": token})
        if response.status_code == 401:
            headers = {"X-Shopify-Access-Token": await self._token_but(token)}
            response = await self._post(path, json=request, headers=headers)
        if reason := _SHUT_OUT.get(response.status_code):
            raise AccessRefused(reason)
        return response

    async def _token_but(self, refused: str) -> str:
        async with self._renewing:
            if self._token == refused or time.time() >= self._token_until:
                try:
                    await self._renew_token()
                except _NoAnswer as error:
                    raise Unavailable(str(error)) from error
            return self._token

    async def _renew_token(self) -> None:
        form = {"grant_type": "client_credentials", **self._credentials}
        response = await self._post("/admin/oauth/access_token", data=form)
        if response.status_code in (400, 401, 403):
            raise AccessRefused(
                "Shopify refuses COUNTERSIGN_SHOPIFY_CLIENT_ID and _CLIENT_SECRET. The app must "
                "be installed on the shop, and belong to the same organization."
            )
        if reason := _SHUT_OUT.get(response.status_code):
            raise AccessRefused(reason)
        granted = _json(response)
        self._token = granted["access_token"]
        self._token_until = time.time() + granted.get("expires_in", math.inf) - _RENEW_EARLY_SECONDS

    async def _post(self, path: str, **content: Any) -> httpx2.Response:
        try:
            response = await self._http.post(path, **content)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout) as error:
            raise Unavailable(f"Shopify cannot be reached: {describe(error)}") from error
        except httpx2.HTTPError as error:
            raise _NoAnswer(f"Shopify did not answer: {describe(error)}") from error
        if response.status_code == 429:
            wait = float(response.headers.get("Retry-After", 1))
            raise Throttled("Shopify asks for a pause.", wait)
        return response

    def _note_cost(self, cost: Json | None) -> float:
        if cost is None:
            return MOST_POINTS
        if status := cost.get("throttleStatus"):
            figures = (status[k] for k in ("maximumAvailable", "currentlyAvailable", "restoreRate"))
            most, left, per_second = figures
            self._allowance = _Allowance(most, left, per_second, time.monotonic())
        return float(cost["requestedQueryCost"])


def _json(response: httpx2.Response) -> Json:
    if response.status_code != 200:
        raise _NoAnswer(f"Shopify answered with the status {response.status_code}.")
    try:
        return dict(response.json())
    except ValueError:
        raise _NoAnswer("Shopify's answer is not JSON.") from None


def _failure(errors: list[Json], *, is_mutation: bool) -> Unavailable:
    # An error inside a mutation's payload comes after the mutation was made.
    has_acted = is_mutation and any(len(error.get("path", ())) > 1 for error in errors)
    if not has_acted and all(_code(error) == "ACCESS_DENIED" for error in errors):
        return AccessRefused(f"Shopify says: {_sentences(errors)}")
    return _NoAnswer(f"Shopify says: {_sentences(errors)}")


def _code(error: Json) -> str | None:
    code: str | None = error.get("extensions", {}).get("code")
    return code


def _sentences(errors: list[Json]) -> str:
    distinct = list(dict.fromkeys(error["message"].rstrip(". ") for error in errors))
    return " ".join(f"{message[:300]}." for message in distinct[:3])
