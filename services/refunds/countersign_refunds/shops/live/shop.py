"""What a platform implements to be a live shop. It stores nothing, and no lock is held on a call.

A platform is a folder whose `connect(settings)` gives a `LiveShop`, or None without its settings,
and a row in `shops/registry.py`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar
from uuid import UUID

from countersign_contracts.requests import Request
from countersign_refunds.orders.catalog import Product
from countersign_refunds.orders.order import Order
from countersign_refunds.shops.live.jobs import Absent, Job, Outcome
from countersign_runtime.failures import NotYet

Item = TypeVar("Item")


class Unavailable(NotYet):
    """The shop is down. Any call may raise it, but only if that call has changed nothing."""


class Throttled(Unavailable):
    def __init__(self, message: str, wait_seconds: float) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class AccessRefused(Unavailable):
    """Waiting will not help. The message names the setting or the permission."""


class NotSigned(Exception):
    pass


@dataclass(frozen=True)
class ShopOrder:
    shop_id: str
    """What the API calls it. `order.id` is what the customer calls it."""
    order: Order
    """With `updated_at`, and with its lines and refunds under the shop's ids."""
    ours: Mapping[str, UUID] = field(default_factory=dict)
    """By a refund's id, the approval that `jobs.marked_in` finds in its note."""
    native: Any = None
    """Whatever else the platform needs in order to write. It is never stored."""


@dataclass(frozen=True)
class Gone:
    """Deleted, a draft, or not for sale."""

    shop_id: str


@dataclass(frozen=True)
class Unreadable:
    shop_id: str
    reason: str


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: Sequence[Item | Gone | Unreadable]
    cursor: str
    """Stored with the items. After the last page, it is where the next poll starts."""
    more: bool
    remaining: int | None = None
    """After this page, if the shop says."""


@dataclass(frozen=True)
class Changed:
    """Only ids are taken from a webhook, since it may be late or repeated."""

    orders: Sequence[str] = ()
    products: Sequence[str] = ()


@dataclass(frozen=True)
class Finding:
    ok: bool
    text: str
    fix: str = ""


class LiveShop(Protocol):
    name: str
    """As it is stored on a payout. Webhooks come to `/webhooks/{name}`."""
    title: str
    """As people write it."""
    address: str
    """Tells one shop on the platform from another, whose ids and cursors do not apply."""

    async def changed_orders(self, cursor: str | None) -> Page[ShopOrder]:
        """Those that have changed since the cursor, or all. It may repeat some."""

    async def changed_products(self, cursor: str | None) -> Page[Product]: ...

    async def order(self, shop_id: str) -> ShopOrder | Gone | Unreadable: ...

    async def products(self, ids: Sequence[str]) -> Sequence[Product | Gone | Unreadable]:
        """One for each id, which is a `Product.id` and a line's `product_id`."""

    def can_do(self, request: Request) -> bool:
        """By its kind and terms alone. Anything else is a task for the shop's staff."""

    async def carry_out(self, job: Job, fresh: ShopOrder) -> Outcome:
        """Once anything has changed in the shop, it gives an outcome and does not raise."""

    async def look_for(self, job: Job, fresh: ShopOrder) -> Outcome | Absent:
        """What became of a `carry_out` that gave `Unknown` or was cut short. It only reads."""

    def changes_in(self, headers: Mapping[str, str], body: bytes) -> Changed:
        """Raises `NotSigned`, or ValueError for a signed body that makes no sense."""

    async def subscribe(self, url: str) -> None:
        """Has the shop send its webhooks there, and revives any that died. Safe to repeat."""

    async def check(self, webhook_url: str | None) -> list[Finding]:
        """Its own set-up, for `doctor`. It changes nothing."""

    async def close(self) -> None: ...
