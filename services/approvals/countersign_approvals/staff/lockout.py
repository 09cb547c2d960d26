"""Limits guesses at passwords and codes. The count is in the database, so replicas share it."""

from datetime import timedelta
from typing import cast

from sqlalchemy import delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.tables import sign_in_attempts
from countersign_contracts.base import fold_case

WINDOW = timedelta(minutes=15)
ATTEMPTS_FOR_A_NAME = 8
ATTEMPTS_FROM_AN_ADDRESS = 40

_attempts = sign_in_attempts.c


async def count_attempt(db: AsyncConnection, name: str, address: str) -> timedelta | None:
    """How long to wait, if too many have failed. Counted first, so a burst gains nothing."""
    name = fold_case(name)
    await db.execute(select(func.pg_advisory_xact_lock(func.hashtext("sign in"))))
    await db.execute(delete(sign_in_attempts).where(_attempts.at < func.now() - WINDOW))
    for these, most in (
        (_attempts.name == name, ATTEMPTS_FOR_A_NAME),
        (_attempts.address == address, ATTEMPTS_FROM_AN_ADDRESS),
    ):
        frees_in = func.min(_attempts.at) + WINDOW - func.now()
        count, wait = (await db.execute(select(func.count(), frees_in).where(these))).one()
        if count >= most:
            return cast(timedelta, wait)
    await db.execute(insert(sign_in_attempts), {"name": name, "address": address})
    return None


async def take_back_attempt(db: AsyncConnection, name: str, address: str) -> None:
    theirs = (_attempts.name == fold_case(name)) & (_attempts.address == address)
    latest = select(func.max(_attempts.at)).where(theirs).scalar_subquery()
    await db.execute(delete(sign_in_attempts).where(theirs, _attempts.at == latest))


async def lift(db: AsyncConnection, name: str) -> None:
    await db.execute(delete(sign_in_attempts).where(_attempts.name == fold_case(name)))


async def locked_names(db: AsyncConnection) -> set[str]:
    """With their case folded."""
    recent = select(_attempts.name).where(_attempts.at >= func.now() - WINDOW)
    too_many = func.count() >= ATTEMPTS_FOR_A_NAME
    return set(await db.scalars(recent.group_by(_attempts.name).having(too_many)))
