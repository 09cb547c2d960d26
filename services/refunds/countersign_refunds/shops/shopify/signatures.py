"""Whether a webhook, or a request through the app proxy, came from Shopify."""

import base64
import hmac
from collections import defaultdict
from collections.abc import Mapping
from urllib.parse import parse_qsl

from countersign_refunds.shops.live.shop import NotSigned

PROXY_SECONDS = 90
_CUSTOMER = "logged_in_customer_id"


def check_webhook(secret: str, shop: str, headers: Mapping[str, str], body: bytes) -> None:
    """The headers' names are in lower case."""
    _compare(base64.b64encode(_mac(secret, body)), headers.get("x-shopify-hmac-sha256", ""))
    if headers.get("x-shopify-shop-domain") != shop:
        raise NotSigned("it is from another shop")


def proxied_customer(secret: str, shop: str, query: str, now: float) -> str | None:
    """The id of whoever is signed in to the shop, if anyone is."""
    values = defaultdict[str, list[str]](list)
    for name, value in parse_qsl(query, keep_blank_values=True):
        values[name].append(value)
    given = {name: ",".join(each) for name, each in values.items()}
    signature = given.pop("signature", "")
    signed = "".join(sorted(f"{name}={value}" for name, value in given.items()))
    _compare(_mac(secret, signed.encode()).hex().encode(), signature)
    # Visitors add parameters of their own, and nothing separates them in what is signed.
    if any(signed.count(f"{name}=") != 1 for name in (_CUSTOMER, "shop", "timestamp")):
        raise NotSigned("it repeats or lacks one of Shopify's parameters")
    if given.get("shop") != shop:
        raise NotSigned("it is from another shop")
    timestamp = given.get("timestamp", "")
    if not timestamp.isdecimal() or abs(now - float(timestamp)) > PROXY_SECONDS:
        raise NotSigned(f"it is over {PROXY_SECONDS} seconds old, or this machine's clock is wrong")
    customer = given.get(_CUSTOMER, "")
    if customer and not customer.isdecimal():
        raise NotSigned("it names more than one customer")
    return customer or None


def _mac(secret: str, message: bytes) -> bytes:
    return hmac.digest(secret.encode(), message, "sha256")


def _compare(expected: bytes, given: str) -> None:
    if not hmac.compare_digest(expected, given.encode()):
        raise NotSigned("its signature does not match COUNTERSIGN_SHOPIFY_CLIENT_SECRET")
