"""Counting by day, and listing what was counted."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ARRAY, ColumnElement, DateTime, Double, Select, cast, func, literal
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.figures import PAGE, Period


def within(period: Period, at: ColumnElement[Any]) -> ColumnElement[bool]:
    return (at >= period.since) & (at < period.until)


def day_of(period: Period, at: ColumnElement[Any]) -> ColumnElement[int]:
    """From 0. Postgres is given the midnights, so it need not know the time zone."""
    return func.width_bucket(at, literal(list(period.midnights), ARRAY(DateTime(True)))) - 1


def seconds_of(length: ColumnElement[Any]) -> ColumnElement[float]:
    return cast(func.extract("epoch", length), Double)


def times(seconds: ColumnElement[Any], name: str) -> tuple[ColumnElement[Any], ...]:
    """The columns that `times_in` reads. Each percentile is a wait that someone really had."""
    return (
        func.count(seconds).label(f"{name}_count"),
        func.percentile_disc(0.5).within_group(seconds).label(f"{name}_median_seconds"),
        func.percentile_disc(0.9).within_group(seconds).label(f"{name}_p90_seconds"),
    )


def times_in(row: Mapping[Any, Any], name: str) -> dict[str, Any]:
    percentiles = {each: row.get(f"{name}_{each}") for each in ("median_seconds", "p90_seconds")}
    return {"count": row.get(f"{name}_count", 0), **percentiles}


async def page_of(
    db: AsyncConnection,
    query: Select[*tuple[Any, ...]],
    page: int,
    values: Mapping[str, Any] | None = None,
    size: int = PAGE,
) -> dict[str, Any]:
    """The first page is 1. One past the end is empty, and has no total."""
    counted = query.add_columns(func.count().over().label("total"))
    rows = await db.execute(counted.offset((page - 1) * size).limit(size), values)
    items = [dict(row) for row in rows.mappings()]
    return {"items": items, "total": items[0]["total"] if items else 0}
