"""A pass through what has changed, by id.

Many records can share one second of modification, and then come in no fixed order. By id, a record
that changes during a pass only adds to the list, and the next pass finds it.
"""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import AwareDatetime

from countersign_contracts.base import Frozen
from countersign_refunds.shops.live.shop import Gone, Item, Page, Unavailable, Unreadable
from countersign_refunds.shops.woocommerce.client import PAGE_SIZE, Client, Listing

# A change is dated when it is made, and may be saved a little later.
OVERLAP = timedelta(minutes=2)


class Cursor(Frozen):
    after: AwareDatetime | None = None
    offset: int = 0
    """Of the last record that was read. Each page begins with it, to show that none is skipped."""
    last_id: int = 0
    began_at: AwareDatetime | None = None
    newest: AwareDatetime | None = None
    """Of the changes seen in this pass."""


async def changed(
    client: Client,
    path: str,
    stored: str | None,
    read: Callable[[list[dict[str, Any]]], Awaitable[Sequence[Item | Gone | Unreadable]]],
) -> Page[Item]:
    cursor = Cursor.model_validate_json(stored) if stored else Cursor()
    where = {"orderby": "id", "order": "asc"}
    if cursor.after:
        where |= {"modified_after": f"{cursor.after:%Y-%m-%dT%H:%M:%S}", "dates_are_gmt": "true"}
    listing = await client.page(path, 1, offset=str(cursor.offset), **where)
    if _has_gap(cursor, listing):
        back = cursor.model_copy(update={"offset": max(0, cursor.offset - PAGE_SIZE + 1)})
        return Page([], back.model_dump_json(), more=True)
    following = _following(cursor, listing)
    unread = [item for item in listing.items if _id(item) > cursor.last_id]
    remaining = max(0, listing.total - cursor.offset - len(listing.items))
    more = following.began_at is not None
    return Page(await read(unread), following.model_dump_json(), more, remaining)


def _has_gap(cursor: Cursor, listing: Listing) -> bool:
    """After a deletion, later records move up into the part that was already read."""
    return cursor.offset > 0 and all(_id(item) > cursor.last_id for item in listing.items)


def _following(cursor: Cursor, listing: Listing) -> Cursor:
    began_at, size = cursor.began_at or listing.at, len(listing.items)
    newest = max(filter(None, [cursor.newest, *_modified(listing.items)]), default=None)
    has_more = size == PAGE_SIZE or 1 < size < listing.total - cursor.offset
    if not has_more:
        return Cursor(after=min(newest, began_at - OVERLAP) if newest else cursor.after)
    return Cursor(
        after=cursor.after,
        offset=cursor.offset + size - 1,
        last_id=max(cursor.last_id, *map(_id, listing.items)),
        began_at=began_at,
        newest=newest,
    )


def _id(item: dict[str, Any]) -> int:
    if not (id := str(item.get("id"))).isdecimal():
        raise Unavailable("WooCommerce listed a record with no id.")
    return int(id)


def _modified(items: Sequence[dict[str, Any]]) -> list[datetime]:
    moments = []
    for item in items:
        with suppress(KeyError, TypeError, ValueError):
            moments.append(datetime.fromisoformat(item["date_modified_gmt"]).replace(tzinfo=UTC))
    return moments
