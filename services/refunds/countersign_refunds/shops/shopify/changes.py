"""Walks through orders or products in the order in which they last changed."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import AwareDatetime

from countersign_contracts.base import Frozen
from countersign_refunds.shops.shopify.client import MOST_POINTS, Client, Json
from countersign_refunds.shops.shopify.lists import PAGE_INFO

# Shopify's search learns of a change a little after it is made.
_OVERLAP = timedelta(minutes=2)
# It stops paging through one search at 25,000, so a long walk starts new ones.
_LONGEST_SEARCH = 10_000
_LARGEST_PAGE = 50


class _Place(Frozen):
    since: AwareDatetime | None = None
    after: str | None = None
    passed: int = 0
    remaining: int | None = None
    """Roughly, and only during the first walk."""


@dataclass(frozen=True)
class Batch:
    nodes: list[Json]
    shop: Json
    cursor: str
    more: bool
    remaining: int | None


class Changes:
    def __init__(self, client: Client, field: str, selection: str, smallest_page: int) -> None:
        self._client, self._field = client, field
        self._query = f"""query($first: Int!, $after: String, $search: String) {{
            shop {{ currencyCode }}
            {field}(first: $first, after: $after, query: $search, sortKey: UPDATED_AT) {{
                nodes {{ updatedAt {selection} }} {PAGE_INFO} }} }}"""
        self._size = smallest_page

    async def after(self, cursor: str | None) -> Batch:
        place = _Place.model_validate_json(cursor) if cursor else await self._start()
        since = place.since and f"updated_at:>='{place.since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}'"
        size = self._size
        await self._client.give_way(MOST_POINTS)
        answer = await self._client.ask(
            self._query, {"first": size, "after": place.after, "search": since}
        )
        # A page's price grows no faster than its size, and in practice far more slowly.
        self._size = min(_LARGEST_PAGE, max(size, int(size * MOST_POINTS * 0.9 / answer.points)))
        page = answer.data[self._field]
        nodes, more = page["nodes"], page["pageInfo"]["hasNextPage"]
        if more:
            place = _further(place, nodes, page["pageInfo"]["endCursor"])
        else:
            place = _Place(since=answer.at - _OVERLAP)
        return Batch(nodes, answer.data["shop"], place.model_dump_json(), more, place.remaining)

    async def _start(self) -> _Place:
        data = await self._client.read(f"{{ all: {self._field}Count(limit: null) {{ count }} }}")
        return _Place(remaining=data["all"]["count"])


def _further(place: _Place, nodes: list[Json], end: str) -> _Place:
    remaining = place.remaining and max(0, place.remaining - len(nodes))
    if nodes and place.passed >= _LONGEST_SEARCH:
        reached = min(datetime.fromisoformat(node["updatedAt"]) for node in nodes)
        if place.since is None or reached > place.since:
            return _Place(since=reached, remaining=remaining)
    return _Place(
        since=place.since, after=end, passed=place.passed + len(nodes), remaining=remaining
    )
