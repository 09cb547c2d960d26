"""The named people who may decide. Only hashes of their passwords and tokens are kept."""

import hashlib
import re
import secrets
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, computed_field
from sqlalchemy import bindparam, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.staff import lockout, passwords, second_factor
from countersign_approvals.tables import reviewers, second_factors
from countersign_approvals.unit_of_work import Work
from countersign_contracts.base import Frozen, fold_case
from countersign_contracts.refunds import Role

DEMO_LOGIN = "demo"
DEMO_VISITOR = "demo-visitor"
DEMO_TOUR = "demo-tour"

_WITH_TOKEN = select(reviewers).where(
    reviewers.c.token_hash == bindparam("digest"), ~reviewers.c.disabled
)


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
    second_factor: bool
    locked_out: bool

    @computed_field  # type: ignore[prop-decorator]
    @property
    def enabled(self) -> bool:
        return not self.disabled


class Credentials(Frozen):
    """Shown once, when they are made."""

    name: str
    password: str
    token: str


class Login(NamedTuple):
    name: str
    password_hash: str


def is_kept_for_demo(name: str) -> bool:
    return fold_case(name).partition("-")[0] == DEMO_LOGIN


async def add(
    work: Work, name: str, role: Role, *, by: str, demo: bool = False
) -> Credentials | Refusal:
    if is_kept_for_demo(name):
        return Refusal(Cause.NOT_ALLOWED, f"The name {name} is kept for demo mode.")
    credentials, hashes = await new_credentials(name)
    adding = insert(reviewers).values(name=name, role=role, demo=demo, **hashes)
    if not await work.db.scalar(adding.on_conflict_do_nothing().returning(reviewers.c.name)):
        return Refusal(Cause.ALREADY_SETTLED, f"There is already a reviewer named {name}.")
    await work.record(by, "reviewer.added", name, role=role)
    return credentials


async def change_password(work: Work, name: str, new: str) -> None:
    changing = update(reviewers).where(reviewers.c.name == name)
    await work.db.execute(changing.values(password_hash=await passwords.hash_of(new)))
    await second_factor.forget_wrong_codes(work.db, name)
    await work.record(name, "reviewer.password_changed", name)


async def renew_demo_login(db: AsyncConnection) -> Credentials:
    credentials, hashes = await new_credentials(DEMO_LOGIN)
    adding = insert(reviewers).values(name=DEMO_LOGIN, role=Role.ADMIN, demo=True, **hashes)
    afresh = {**hashes, "role": Role.ADMIN}
    await db.execute(adding.on_conflict_do_update(index_elements=["name"], set_=afresh))
    await second_factor.clear(db, DEMO_LOGIN)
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
    locked = await lockout.locked_names(db)
    with_factors = reviewers.outerjoin(
        second_factors, second_factors.c.reviewer == reviewers.c.name
    )
    query = select(reviewers, second_factors.c.wrong_codes).select_from(with_factors)
    return [
        ReviewerStatus(
            **row,
            second_factor=row["wrong_codes"] is not None,
            locked_out=fold_case(row["name"]) in locked
            or (row["wrong_codes"] or 0) >= second_factor.WRONG_CODES_FOR_A_PASSWORD,
        )
        for row in (await db.execute(query.order_by(func.lower(reviewers.c.name)))).mappings()
    ]


async def with_token(db: AsyncConnection, token: str, *, demo_mode: bool) -> Reviewer | None:
    row = (await db.execute(_WITH_TOKEN, {"digest": digest(token)})).mappings().first()
    return Reviewer.model_validate(row) if row and (demo_mode or not row["demo"]) else None


async def login_of(db: AsyncConnection, name: str, *, demo_mode: bool) -> Login | None:
    query = select(reviewers.c.name, reviewers.c.password_hash).where(
        func.lower(reviewers.c.name) == func.lower(name),
        ~reviewers.c.disabled,
        ~reviewers.c.demo | demo_mode,
    )
    row = (await db.execute(query)).first()
    # Postgres folds more, by its locale, and each further spelling would get attempts of its own.
    return Login(*row) if row and fold_case(row.name) == fold_case(name) else None


async def hold(db: AsyncConnection, login: Login) -> bool:
    """Whether it is still good. If so, nothing about how they sign in changes before the commit."""
    query = select(reviewers.c.name).filter_by(**login._asdict(), disabled=False)
    return bool(await db.scalar(query.with_for_update(key_share=True)))


async def new_credentials(name: str) -> tuple[Credentials, dict[str, str]]:
    password, token = secrets.token_hex(12), f"csr_{secrets.token_urlsafe(32)}"
    hashes = {"password_hash": await passwords.hash_of(password), "token_hash": digest(token)}
    return Credentials(name=name, password=password, token=token), hashes


def digest(token: str) -> str:
    """A fast hash is enough for 256 random bits, and lets a token be looked up."""
    return hashlib.sha256(token.encode()).hexdigest()
