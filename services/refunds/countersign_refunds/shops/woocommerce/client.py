"""WooCommerce's REST API. Its errors say whether the shop may have acted."""

import asyncio
import html
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any

import httpx2

from countersign_contracts.base import now
from countersign_refunds.shops.live.shop import AccessRefused, Throttled, Unavailable

PAGE_SIZE = 100
# A shop is often a small server, which has its own customers to serve.
CALLS_AT_ONCE = 6
THROTTLED_TRIES = 3
USUAL_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 5, 3600

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)


class NoAnswer(Unavailable):
    """The call may have reached the shop."""


class Rejected(Unavailable):
    """WooCommerce's own error, in its words."""

    def __init__(self, status: int, code: str, words: str) -> None:
        super().__init__(f"WooCommerce answered {status}: {words}")
        self.status, self.code, self.words = status, code, words


@dataclass(frozen=True)
class Listing:
    items: list[dict[str, Any]]
    total: int
    pages: int
    at: datetime
    """By the shop's clock."""


class Client:
    def __init__(
        self, url: str, key: str, secret: str, *, key_in_url: bool, timeout_seconds: float
    ) -> None:
        self.address = url.rstrip("/").removesuffix("/wp-json/wc/v3")
        self._key = {"consumer_key": key, "consumer_secret": secret} if key_in_url else {}
        self._http = httpx2.AsyncClient(
            base_url=f"{self.address}/wp-json/wc/v3/",
            auth=None if key_in_url else (key, secret),
            headers={"Cache-Control": "no-cache", "User-Agent": "Countersign"},
            timeout=timeout_seconds,
            limits=httpx2.Limits(max_connections=CALLS_AT_ONCE),
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def get(self, path: str) -> Any:
        return _body(await self._read(path, {}))

    async def page(self, path: str, number: int, **where: str) -> Listing:
        response = await self._read(path, where | {"page": number, "per_page": PAGE_SIZE})
        items = _body(response)
        if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
            raise Unavailable(f"WooCommerce did not answer with a list of {path}.")
        # A proxy may drop the headers.
        pages = _number(response, "X-WP-TotalPages", number + (len(items) == PAGE_SIZE))
        return Listing(items, _number(response, "X-WP-Total", 0), pages, _date(response))

    async def every(self, path: str, **where: str) -> list[dict[str, Any]]:
        items = []
        for number in count(1):
            listing = await self.page(path, number, **where)
            items += listing.items
            if number >= listing.pages or not listing.items:
                break
        return items

    async def write(self, method: str, path: str, body: dict[str, Any]) -> Any:
        return _body(await self._call(method, path, {}, body))

    async def _read(self, path: str, where: dict[str, Any]) -> httpx2.Response:
        """It waits out a short throttle, or a page that needs many calls might never finish."""
        for _ in range(THROTTLED_TRIES - 1):
            try:
                return await self._call("GET", path, where)
            except Throttled as error:
                if error.wait_seconds > USUAL_WAIT_SECONDS:
                    raise
                await asyncio.sleep(error.wait_seconds)
        return await self._call("GET", path, where)

    async def _call(
        self, method: str, path: str, where: dict[str, Any], body: Any = None
    ) -> httpx2.Response:
        try:
            response = await self._http.request(method, path, params=where | self._key, json=body)
        except _NEVER_SENT as error:
            why = str(error) or type(error).__name__
            raise Unavailable(f"WooCommerce cannot be reached ({why}).") from error
        except httpx2.HTTPError as error:
            raise NoAnswer("WooCommerce did not answer.") from error
        if not response.is_success:
            raise _error(response)
        return response


def _error(response: httpx2.Response) -> Unavailable:
    status, code, words = response.status_code, "", ""
    with suppress(NoAnswer, LookupError, TypeError):
        said = _body(response)
        code, words = str(said["code"]), _plain(str(said["message"]))
    if status == 429:
        wait = min(_number(response, "Retry-After", USUAL_WAIT_SECONDS), LONGEST_WAIT_SECONDS)
        return Throttled("WooCommerce's host asks for fewer calls.", wait)
    if response.is_redirect:
        elsewhere = response.headers.get("Location", "").partition("?")[0]
        return AccessRefused(f"COUNTERSIGN_WOOCOMMERCE_URL redirects to {elsewhere}. Set it there.")
    if status in (401, 403):
        return AccessRefused(_why_refused(status, code, words))
    if code == "rest_no_route" or (status == 404 and not code):
        return AccessRefused(
            "There is no WooCommerce API at COUNTERSIGN_WOOCOMMERCE_URL. Check the address, that "
            "WooCommerce is active, and that permalinks are not set to Plain."
        )
    return Rejected(status, code, words) if code else NoAnswer(f"WooCommerce answered {status}.")


def _why_refused(status: int, code: str, words: str) -> str:
    if not code:
        return f"The shop's host or firewall refuses the call ({status})."
    if code == "woocommerce_rest_authentication_error":
        hint = "Check the key, its secret, and that it has Read/Write permission."
    elif status == 401:
        hint = (
            "The key is wrong or revoked. If it is not, the host drops the Authorization header: "
            "set COUNTERSIGN_WOOCOMMERCE_KEY_IN_URL=true."
        )
    else:
        hint = "The key's user must be a shop manager or an administrator."
    return f"WooCommerce refuses COUNTERSIGN_WOOCOMMERCE_KEY: {words[:80]} {hint}"


def _body(response: httpx2.Response) -> Any:
    try:
        return json.loads(response.content, parse_float=str)  # floats never touch money
    except ValueError:
        raise NoAnswer("WooCommerce answered with something that is not JSON.") from None


def _number(response: httpx2.Response, header: str, otherwise: int) -> int:
    text = response.headers.get(header, "")
    return int(text) if text.isdecimal() else otherwise


def _date(response: httpx2.Response) -> datetime:
    try:
        return parsedate_to_datetime(response.headers.get("Date", "")).replace(tzinfo=UTC)
    except ValueError:
        return now()


def _plain(markup: str) -> str:
    text = html.unescape(re.sub(r"<[^<>]*>", " ", markup[:2000]))
    return " ".join("".join(filter(str.isprintable, word)) for word in text.split())[:300]
