"""Reads a request's orders or products whole, so that the transaction after it never sits idle."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import TypeVar

from fastapi import HTTPException, Request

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


@dataclass(frozen=True)
class Upload:
    database: Database
    request: Request
    noun: str
    limit: int = IMPORT_LIMIT

    async def validated(
        self, read: Reader[Item], prepare: Callable[[Item], Prepared]
    ) -> list[Prepared]:
        body = await self._body()
        async with self.database.reading() as db:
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
            raise self._refusal(422, error) from None
        return prepared

    async def _body(self) -> BytesIO:
        body, size = BytesIO(), 0
        async for chunk in self.request.stream():
            size += len(chunk)
            if size <= self.limit:
                body.write(chunk)
            elif size > 2 * self.limit:  # read on a while, or the client never sees the answer
                break
        if size > self.limit:
            raise self._refusal(413, f"send at most {self.limit // MEGABYTE} MB at a time.")
        return body

    def _refusal(self, status: int, cause: object) -> HTTPException:
        return HTTPException(status, f"No {self.noun} was imported: {cause}")
