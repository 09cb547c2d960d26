"""Signing in to the console."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import cast

from argon2 import PasswordHasher
from argon2.exceptions import Argon2Error, InvalidHashError
from sqlalchemy import delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.staff.reviewers import Reviewer, digest
from countersign_approvals.staff.tour import Tour
from countersign_approvals.tables import reviewers, sessions, sign_in_attempts
from countersign_contracts.base import fold_case

LIFETIME = timedelta(hours=12)
ATTEMPT_WINDOW = timedelta(minutes=15)
ATTEMPTS_FOR_A_NAME = 8
ATTEMPTS_FROM_AN_ADDRESS = 40

_passwords = PasswordHasher()


@dataclass(frozen=True)
class Session:
    reviewer: Reviewer
    csrf_token: str
    tour: Tour | None = None


async def count_attempt(db: AsyncConnection, name: str, address: str) -> timedelta | None:
    """How long to wait, if too many have failed. Counted first, so a burst gains nothing."""
    attempts, name = sign_in_attempts.c, fold_case(name)
    await db.execute(select(func.pg_advisory_xact_lock(func.hashtext("sign in"))))
    await db.execute(delete(sign_in_attempts).where(attempts.at < func.now() - ATTEMPT_WINDOW))
    for these, most in (
        (attempts.name == name, ATTEMPTS_FOR_A_NAME),
        (attempts.address == address, ATTEMPTS_FROM_AN_ADDRESS),
    ):
        frees_in = func.min(attempts.at) + ATTEMPT_WINDOW - func.now()
        count, wait = (await db.execute(select(func.count(), frees_in).where(these))).one()
        if count >= most:
            return cast(timedelta, wait)
    await db.execute(insert(sign_in_attempts), {"name": name, "address": address})
    return None


async def password_hash_of(
    db: AsyncConnection, name: str, *, demo_mode: bool
) -> tuple[str, str] | None:
    query = select(reviewers.c.name, reviewers.c.password_hash).where(
        func.lower(reviewers.c.name) == func.lower(name),
        ~reviewers.c.disabled,
        ~reviewers.c.demo | demo_mode,
    )
    row = (await db.execute(query)).first()
    # Postgres folds more, by its locale, and each further spelling would get attempts of its own.
    return (row.name, row.password_hash) if row and fold_case(row.name) == fold_case(name) else None


async def matches(password_hash: str | None, password: str) -> bool:
    """Takes as long for a name that does not exist."""

    def verify() -> bool:
        with suppress(Argon2Error, InvalidHashError):
            return _passwords.verify(password_hash or _nobodys_hash(), password)
        return False

    return await asyncio.to_thread(verify)


async def start(db: AsyncConnection, name: str) -> str:
    """Returns the cookie's value, of which only a hash is kept."""
    cookie = secrets.token_urlsafe(32)
    await db.execute(delete(sign_in_attempts).where(sign_in_attempts.c.name == fold_case(name)))
    await db.execute(delete(sessions).where(sessions.c.expires_at < func.now()))
    await db.execute(
        insert(sessions).values(
            cookie_hash=digest(cookie),
            reviewer=name,
            csrf_token=secrets.token_urlsafe(32),
            expires_at=func.now() + LIFETIME,
        )
    )
    return cookie


async def find(db: AsyncConnection, cookie: str, *, demo_mode: bool) -> Session | None:
    query = (
        select(reviewers, sessions.c.csrf_token)
        .join(sessions, sessions.c.reviewer == reviewers.c.name)
        .where(
            sessions.c.cookie_hash == digest(cookie),
            sessions.c.expires_at > func.now(),
            ~reviewers.c.disabled,
            ~reviewers.c.demo | demo_mode,
        )
    )
    row = (await db.execute(query)).mappings().first()
    return Session(Reviewer.model_validate(row), row["csrf_token"]) if row else None


async def end(db: AsyncConnection, cookie: str) -> None:
    await db.execute(delete(sessions).where(sessions.c.cookie_hash == digest(cookie)))


@cache
def _nobodys_hash() -> str:
    return _passwords.hash(secrets.token_hex())
