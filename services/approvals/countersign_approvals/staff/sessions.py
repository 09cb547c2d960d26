"""Being signed in to the console."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.staff.reviewers import Reviewer, digest, is_kept_for_demo
from countersign_approvals.staff.second_factor import IS_ENROLLED, Requirement
from countersign_approvals.staff.tour import Tour
from countersign_approvals.tables import reviewers, sessions

LIFETIME = timedelta(hours=12)


@dataclass(frozen=True)
class Session:
    reviewer: Reviewer
    csrf_token: str
    tour: Tour | None = None
    must_enrol: bool = False
    """It is good for setting up a second factor, and for nothing else."""


async def start(db: AsyncConnection, name: str) -> str:
    """Returns the cookie's value, of which only a hash is kept."""
    cookie = secrets.token_urlsafe(32)
    theirs = delete(sessions).where(sessions.c.reviewer == name)
    await db.execute(theirs.where(sessions.c.expires_at < func.now()))
    await db.execute(
        insert(sessions).values(
            cookie_hash=digest(cookie),
            reviewer=name,
            csrf_token=secrets.token_urlsafe(32),
            expires_at=func.now() + LIFETIME,
        )
    )
    return cookie


async def find(
    db: AsyncConnection, cookie: str, requirement: Requirement, *, demo_mode: bool
) -> Session | None:
    lacks_factor = (requirement.holds & ~IS_ENROLLED).label("lacks_factor")
    query = (
        select(reviewers, sessions.c.csrf_token, lacks_factor)
        .join(sessions, sessions.c.reviewer == reviewers.c.name)
        .where(
            sessions.c.cookie_hash == digest(cookie),
            sessions.c.expires_at > func.now(),
            ~reviewers.c.disabled,
            ~reviewers.c.demo | demo_mode,
        )
    )
    if (row := (await db.execute(query)).mappings().first()) is None:
        return None
    must_enrol = row["lacks_factor"] and not is_kept_for_demo(row["name"])
    return Session(Reviewer.model_validate(row), row["csrf_token"], must_enrol=must_enrol)


async def end(db: AsyncConnection, cookie: str) -> None:
    await db.execute(delete(sessions).where(sessions.c.cookie_hash == digest(cookie)))


async def end_all(db: AsyncConnection, name: str, *, but: str = "") -> None:
    theirs = delete(sessions).where(sessions.c.reviewer == name)
    await db.execute(theirs.where(sessions.c.cookie_hash != digest(but)))
