"""Reading an order afresh from a connected shop, before a request on it is assessed."""

from collections.abc import Awaitable, Callable, Collection
from typing import Protocol

from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.requests import Request
from countersign_runtime.failures import NotYet

READ_SECONDS = 20
# A customer's form goes on without its quote, so it does not wait long for one.
QUOTE_SECONDS = 4

KeptByShop = Callable[[AsyncConnection, Collection[str]], Awaitable[set[str]]]
"""Which of these orders are the connected shop's."""


class ShopIsDown(NotYet):
    pass


class Refresh(Protocol):
    async def __call__(
        self, order_ids: Collection[str], *, owner: str | None, stock: bool, seconds: float
    ) -> bool:
        """True if any was read. It calls the shop, so hold no lock. Raises `ShopIsDown`.

        With an `owner`, other people's orders are passed over.
        """


async def no_shop(
    order_ids: Collection[str], *, owner: str | None, stock: bool, seconds: float
) -> bool:
    return False


def needs_stock(request: Request) -> bool:
    return not request.is_refund and bool(request.terms.lines)


async def before_assessing(
    refresh: Refresh, request: Request, owner: str | None, seconds: float = READ_SECONDS
) -> None:
    await refresh([request.order_id], owner=owner, stock=needs_stock(request), seconds=seconds)
