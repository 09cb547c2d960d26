"""A file of orders or products that an admin uploads, through approvals."""

import asyncio
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import BaseModel

from countersign_contracts.base import Frozen
from countersign_contracts.money import Currency
from countersign_contracts.shop import FileImported
from countersign_refunds.api.orders import OrderIntake, as_stored
from countersign_refunds.api.products import ProductIntake
from countersign_refunds.api.uploads import Counts, received
from countersign_refunds.orders.importing.importers import ORDERS, PRODUCTS, Batch, Importer, Row
from countersign_refunds.orders.importing.reading import (
    DECIMAL_MARKS,
    DateOrder,
    InvalidFile,
    Reading,
    known_zone,
)
from countersign_refunds.policy.policy import Policy
from countersign_refunds.store import policies
from countersign_runtime.apart import run_apart
from countersign_runtime.store.database import Database

Holds = Literal["orders", "products"]


class Options(BaseModel):
    by: str
    name: str
    date_order: DateOrder | None = None
    decimal: Literal["point", "comma"] | None = None
    currency: Currency | None = None
    time_zone: str | None = None
    replace: bool = False
    dry_run: bool = False

    def reading(self, policy: Policy) -> Reading:
        try:
            zone = known_zone(self.time_zone) if self.time_zone else policy.zone
        except ValueError as error:
            raise HTTPException(422, f"{error}.") from None
        mark = DECIMAL_MARKS.get(self.decimal or "")
        return Reading(zone, self.date_order, mark, self.currency, policy.currency)

    def news_of(self, holds: Holds) -> Callable[[Counts], FileImported]:
        chosen = self.model_dump(exclude={"by", "name"}, exclude_defaults=True)
        return lambda counts: FileImported(
            by=self.by, holds=holds, file=self.name, counts=counts, options=chosen
        )


class Report(Frozen):
    summary: str
    counts: Counts
    warnings: list[str]
    """One for each record that was left out or needs a person."""
    remarks: list[str]
    sample: list[Row]


def staff_upload_routes(
    database: Database, orders: OrderIntake, products: ProductIntake
) -> APIRouter:
    router = APIRouter(prefix="/staff-uploads")
    # A large file takes a core and hundreds of megabytes to read.
    turn = asyncio.Lock()

    async def read(importer: Importer[Any], request: Request, options: Options) -> Batch:
        async with database.reading() as db:
            reading = options.reading(await policies.current(db))
        content = (await received(request, importer.noun)).getvalue()
        job = partial(importer.read_whole, content, options.name, reading)
        try:
            async with turn:
                return await run_apart(job, InvalidFile)
        except InvalidFile as error:
            raise HTTPException(422, str(error)) from None

    @router.post("/{holds}")
    async def upload(
        holds: Holds, options: Annotated[Options, Query()], request: Request
    ) -> Report:
        importer: Importer[Any] = ORDERS if holds == "orders" else PRODUCTS
        batch = await read(importer, request, options)
        lines, news = BytesIO(batch.lines), options.news_of(holds)
        if options.dry_run:
            counts: Counts = {holds: batch.count}
            summary = f"Read {batch.count:,} {holds}. Nothing was imported."
        elif holds == "orders":
            counts = await orders.take(lines, as_stored, news)
            summary = importer.outcome(counts)
        else:
            counts = await products.take(lines, options.replace, news)
            summary = importer.outcome(counts, options.replace)
        return Report(
            summary=summary,
            counts=counts,
            warnings=batch.reading.troubles,
            remarks=batch.reading.assumptions,
            sample=batch.sample,
        )

    return router
