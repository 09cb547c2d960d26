"""Where a guest writes from. A new token costs nothing, so limits go by the network."""

from functools import cache
from ipaddress import IPv6Address, IPv6Network, ip_address

import structlog
from fastapi import Request

from countersign_contracts.base import now
from countersign_gateway.identity.keys import OwnKeys
from countersign_runtime.http.throttle import address_of

log = structlog.get_logger(__name__)

IPV6_PREFIX = 56  # what one household is commonly given


def network_of(request: Request, keys: OwnKeys) -> str:
    """A digest that changes daily, so what is stored neither names a visitor nor follows one."""
    address = address_of(request)
    if address not in request.headers.get("x-forwarded-for", address):
        _warn_of_a_proxy()
    return keys.digest("network", str(now().date()), _network(address))


def _network(address: str) -> str:
    try:
        ip = ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(ip, IPv6Address):
        return str(ip.ipv4_mapped or IPv6Network((int(ip), IPV6_PREFIX), strict=False))
    return address


@cache
def _warn_of_a_proxy() -> None:
    log.warning("guests behind a proxy share its limits until FORWARDED_ALLOW_IPS names it")
