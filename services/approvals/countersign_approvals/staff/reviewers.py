"""The named people who may decide. Only hashes of their passwords and tokens are kept."""

import asyncio
import hashlib
import re
import secrets
from typing import Annotated

from argon2 import PasswordHasher
from pydantic import AfterValidator
from sqlalchemy import bindparam, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.tables import reviewers, sessions
from countersign_approvals.unit_of_work import Work
from countersign_contracts.base import Frozen, fold_case
from countersign_contracts.refunds import Role

DEMO_LOGIN = "demo"
DEMO_VISITOR = "demo-visitor"
DEMO_TOUR = "demo-tour"

_WITH_TOKEN = select(reviewers).where(
    reviewers.c.token_hash == bindparam("digest"), ~reviewers.c.disabled
)
_passwords = PasswordHasher()


def _name(text: str) -> str:
    # No colon, so that a person's name never reads like `service:refunds` in the audit log.
    if not re.fullmatch(r"\w[\w .'@+-]{0,63}", text.strip()):
        raise ValueError("use up to 64 letters, digits, spaces and . ' @ + - _")
    return text.strip()


Name = Annotated[str, AfterValidator(_name)]


class Reviewer(Frozen):
    name: str
    role: Role
    demo: bool = False


class ReviewerStatus(Reviewer):
    disabled: bool


class Credentials(Frozen):
    """Shown once, when they are made."""

    name: str
    password: str
    token: str


async def add(
    work: Work, name: str, role: Role, *, by: str, demo: bool = False
) -> Credentials | Refusal:
    if fold_case(name).partition("-")[0] == DEMO_LOGIN:
        return Refusal(Cause.NOT_ALLOWED, f"The name {name} is kept for demo mode.")
    credentials, hashes = await _new_credentials(name)
    adding = insert(reviewers).values(name=name, role=role, demo=demo, **hashes)
    if not await work.db.scalar(adding.on_conflict_do_nothing().returning(reviewers.c.name)):
        return Refusal(Cause.ALREADY_SETTLED, f"There is already a reviewer named {name}.")
    await work.record(by, "reviewer.added", name, role=role)
    return credentials


async def reset(work: Work, name: str, *, by: str) -> Credentials | Refusal:
    """Gives a new password and token, ends the old ones, and enables the person again."""
    credentials, hashes = await _new_credentials(name)
    if refusal := await _change(work.db, name, disabled=False, **hashes):
        return refusal
    await work.record(by, "reviewer.reset", name)
    return credentials


async def disable(work: Work, name: str, *, by: str) -> Refusal | None:
    if refusal := await _change(work.db, name, disabled=True):
        return refusal
    await work.record(by, "reviewer.disabled", name)
    return None


async def renew_demo_login(db: AsyncConnection) -> Credentials:
    credentials, hashes = await _new_credentials(DEMO_LOGIN)
    adding = insert(reviewers).values(name=DEMO_LOGIN, role=Role.ADMIN, demo=True, **hashes)
    await db.execute(adding.on_conflict_do_update(index_elements=["name"], set_=hashes))
    return credentials


async def demo_persona(db: AsyncConnection, name: str, role: Role) -> Reviewer | Refusal:
    """Someone to record a visitor's actions under. No password or token matches theirs."""
    persona = Reviewer(name=name, role=role, demo=True)
    adding = insert(reviewers).values(**persona.model_dump(), password_hash="-", token_hash=name)
    await db.execute(adding.on_conflict_do_nothing())
    if await db.scalar(select(reviewers.c.disabled).where(reviewers.c.name == name)):
        return Refusal(Cause.ROLE_TOO_LOW, f"{name} is disabled.")
    return persona


async def everyone(db: AsyncConnection) -> list[ReviewerStatus]:
    rows = await db.execute(select(reviewers).order_by(func.lower(reviewers.c.name)))
    return [ReviewerStatus.model_validate(row) for row in rows.mappings()]


async def with_token(db: AsyncConnection, token: str, *, demo_mode: bool) -> Reviewer | None:
    row = (await db.execute(_WITH_TOKEN, {"digest": digest(token)})).mappings().first()
    return Reviewer.model_validate(row) if row and (demo_mode or not row["demo"]) else None


async def _change(db: AsyncConnection, name: str, **values: object) -> Refusal | None:
    await db.execute(delete(sessions).where(sessions.c.reviewer == name))
    changing = update(reviewers).where(reviewers.c.name == name).values(**values)
    if await db.scalar(changing.returning(reviewers.c.name)):
        return None
    return Refusal(Cause.NOT_FOUND, f"There is no reviewer named {name}.")


async def _new_credentials(name: str) -> tuple[Credentials, dict[str, str]]:
    password, token = secrets.token_hex(12), f"csr_{secrets.token_urlsafe(32)}"
    hashes = {
        "password_hash": await asyncio.to_thread(_passwords.hash, password),
        "token_hash": digest(token),
    }
    return Credentials(name=name, password=password, token=token), hashes


def digest(token: str) -> str:
    """A fast hash is enough for 256 random bits, and lets a token be looked up."""
    return hashlib.sha256(token.encode()).hexdigest()
