"""Shopify's ids, and its lists that come a page at a time."""

from dataclasses import dataclass

from countersign_refunds.shops.live.shop import Unavailable
from countersign_refunds.shops.shopify.client import Client, Json

PAGE_INFO = "pageInfo { hasNextPage endCursor }"


def gid(kind: str, number: str) -> str:
    return f"gid://shopify/{kind}/{number}"


def number_in(gid: str) -> str:
    """As the shop's staff see it in the admin's addresses."""
    return gid.rpartition("/")[2]


@dataclass(frozen=True)
class Nested:
    """A list inside an object. Its start comes with the object, and the rest is asked for."""

    owner: str
    field: str
    selection: str
    at_first: int
    afterwards: int
    """Few enough to keep a query within its points."""

    def __str__(self) -> str:
        return self._page(f"first: {self.at_first}")

    async def complete(self, client: Client, owner: Json) -> None:
        """Replaces the first page, in place, with a plain list of everything."""
        rest = self._page(f"first: {self.afterwards}, after: $after")
        query = f"""query($id: ID!, $after: String) {{
            node(id: $id) {{ ... on {self.owner} {{ {rest} }} }} }}"""
        page = owner[self.field]
        nodes = list(page["nodes"])
        while page["pageInfo"]["hasNextPage"]:
            data = await client.read(query, id=owner["id"], after=page["pageInfo"]["endCursor"])
            if data["node"] is None:
                raise Unavailable(f"Shopify removed {owner['id']} while it was being read.")
            page = data["node"][self.field]
            nodes += page["nodes"]
        owner[self.field] = nodes

    def _page(self, arguments: str) -> str:
        return f"{self.field}({arguments}) {{ nodes {{ {self.selection} }} {PAGE_INFO} }}"
