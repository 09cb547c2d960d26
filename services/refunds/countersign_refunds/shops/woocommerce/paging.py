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
from countersign_refunds.shops.live.shop import Gone, Item, Page, Unreadable
from countersign_refunds.shops.woocommerce.client import PAGE_SIZE, Client, Listing

# A change is dated when it is made, and may be saved a little later.
OVERLAP = timedelta(minutes=2)


class Cursor(Frozen):
    after: AwareDatetime | None = None
    page: int = 1
    total: int = 0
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
    listing = await client.page(path, cursor.page, **where)
    following = _following(cursor, listing)
    remaining = max(0, listing.total - cursor.page * PAGE_SIZE)
    more = following.began_at is not None
    return Page(await read(listing.items), following.model_dump_json(), more, remaining)


def _following(cursor: Cursor, listing: Listing) -> Cursor:
    began_at = cursor.began_at or listing.at
    newest = max(filter(None, [cursor.newest, *_modified(listing.items)]), default=None)
    if cursor.page > 1 and (deleted := cursor.total - listing.total) > 0:
        # Later records have moved up into pages that were already read.
        page = max(1, cursor.page + -deleted // PAGE_SIZE)
    elif listing.items and cursor.page < listing.pages:
        page = cursor.page + 1
    else:
        return Cursor(after=min(newest, began_at - OVERLAP) if newest else cursor.after)
    return Cursor(
        after=cursor.after, page=page, total=listing.total, began_at=began_at, newest=newest
    )


def _modified(items: Sequence[dict[str, Any]]) -> list[datetime]:
    moments = []
    for item in items:
        with suppress(KeyError, TypeError, ValueError):
            moments.append(datetime.fromisoformat(item["date_modified_gmt"]).replace(tzinfo=UTC))
    return moments
