"""Finds customers, orders and requests by a part of their names."""

import asyncio
import re
from contextlib import suppress
from typing import Any
from uuid import UUID

from pydantic import AwareDatetime, Field
from sqlalchemy import func

from countersign_approvals.records import history
from countersign_approvals.records.history import Record
from countersign_approvals.tables import approvals
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Frozen
from countersign_contracts.search import Search
from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer

SHOWN = 20
# With fewer, a name such as "ada" or an order's number would begin the ids of strangers' requests.
_START_OF_AN_ID = re.compile("[0-9a-f]{6,32}")


class OrderOutline(Frozen):
    id: str
    customer_email: str
    status: str
    currency: str
    total_minor: int
    placed_at: AwareDatetime | None
    items: list[str]


class Found(Frozen):
    customers: list[str]
    orders: list[OrderOutline]
    requests: list[Record]
    more: bool = Field(description="More fit than are listed.")
    unreachable: list[str] = Field(description="The services that could not be searched.")


async def find(store: Store, refunds: Peer, gateway: Peer, text: str) -> Found:
    search = Search(text=text, limit=SHOWN + 1)
    sold, talked = await asyncio.gather(_ask(refunds, search), _ask(gateway, search))
    customers = sorted({*sold.get("customers", []), *talked.get("customers", [])})
    if search.folded in customers:
        customers = [search.folded]
    orders = [OrderOutline(**order) for order in sold.get("orders", [])]
    row = approvals.c
    ids = [search.folded, *(order.id.lower() for order in orders)]
    theirs = row.customer_email.in_([search.folded, *customers]) | func.lower(row.order_id).in_(ids)
    if _START_OF_AN_ID.fullmatch(start := search.folded.replace("-", "")):
        theirs |= row.id.between(UUID(start.ljust(32, "0")), UUID(start.ljust(32, "f")))
    async with store.reading() as db:
        requests = await history.read(db, history.records("refunds").where(theirs), search.limit)
    return Found(
        customers=customers[:SHOWN],
        orders=orders[:SHOWN],
        requests=requests[:SHOWN],
        more=max(len(customers), len(orders), len(requests)) > SHOWN,
        unreachable=[name for name, said in (("refunds", sold), ("gateway", talked)) if not said],
    )


async def _ask(peer: Peer, search: Search) -> dict[str, Any]:
    with suppress(NotYet):
        return dict(await peer.ask("/search", search.model_dump()))
    return {}
