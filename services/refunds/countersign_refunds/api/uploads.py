"""Reads a request's orders or products whole, so that the transaction after it never sits idle."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from typing import TypeVar

from fastapi import HTTPException, Request

from countersign_contracts.base import Event
from countersign_refunds.orders.importing.reading import Reading
from countersign_refunds.store import policies
from countersign_runtime.store.database import Database
from countersign_runtime.text.files import read_lines

MEGABYTE = 1024 * 1024
IMPORT_LIMIT = 512 * MEGABYTE
ITEMS_BETWEEN_PAUSES = 25

Item = TypeVar("Item")
Prepared = TypeVar("Prepared")
Reader = Callable[[Iterable[str], Reading], Iterator[Item]]
Counts = dict[str, int]
News = Callable[[Counts], Event]
"""Gives the event that commits with an import."""


async def received(request: Request, noun: str, limit: int = IMPORT_LIMIT) -> BytesIO:
    body, size = BytesIO(), 0
    async for chunk in request.stream():
        size += len(chunk)
        if size <= limit:
            body.write(chunk)
        elif size > 2 * limit:  # read on a while, or the client never sees the answer
            break
    if size > limit:
        raise _refusal(413, noun, f"send at most {limit // MEGABYTE} MB at a time.")
    return body


async def validated(
    database: Database,
    body: BytesIO,
    noun: str,
    read: Reader[Item],
    prepare: Callable[[Item], Prepared],
) -> list[Prepared]:
    async with database.reading() as db:
        policy = await policies.current(db)
    reading = Reading(policy.zone, shop_currency=policy.currency)
    prepared = []
    try:
        for item in read(read_lines(body), reading):
            prepared.append(prepare(item))
            # Pauses let chat turns in sooner than a thread, which would hold the GIL for 5 ms.
            if len(prepared) % ITEMS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)
    except ValueError as error:
        raise _refusal(422, noun, error) from None
    return prepared


def _refusal(status: int, noun: str, cause: object) -> HTTPException:
    return HTTPException(status, f"No {noun} was imported: {cause}")
