"""Each person's account at the OIDC provider. Having one there makes nobody staff."""

from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.tables import identities, reviewers
from countersign_approvals.unit_of_work import Work
from countersign_contracts.base import Frozen, Text


class Identity(Frozen):
    issuer: Text
    subject: Text
    label: Text
    """Only to show. An email address can change hands, so nobody is ever found by it."""


async def link(work: Work, name: str, identity: Identity) -> Refusal | None:
    left_by_a_former_provider = identities.c.issuer != identity.issuer
    theirs = delete(identities).where(identities.c.reviewer == name)
    await work.db.execute(theirs.where(left_by_a_former_provider))
    adding = insert(identities).values(reviewer=name, **identity.model_dump())
    if not await work.db.scalar(adding.on_conflict_do_nothing().returning(identities.c.reviewer)):
        return Refusal(
            Cause.ALREADY_SETTLED,
            "That account is linked to someone already, or you have linked another.",
        )
    details = {"issuer": identity.issuer, "sub": identity.subject}
    await work.record(name, "reviewer.identity_linked", name, **details)
    return None


async def unlink(work: Work, name: str) -> None:
    if await clear(work.db, name):
        await work.record(name, "reviewer.identity_unlinked", name)


async def clear(db: AsyncConnection, name: str) -> bool:
    """Whether there was one."""
    return bool((await db.execute(delete(identities).filter_by(reviewer=name))).rowcount)


async def label_of(db: AsyncConnection, name: str, issuer: str) -> str | None:
    theirs = select(identities.c.label).filter_by(reviewer=name, issuer=issuer)
    label: str | None = await db.scalar(theirs)
    return label


async def holder_of(db: AsyncConnection, identity: Identity, *, demo_mode: bool) -> str | None:
    """If they are enabled. Their row is held, as by `reviewers.hold`."""
    query = (
        select(reviewers.c.name)
        .join(identities, identities.c.reviewer == reviewers.c.name)
        .where(identities.c.issuer == identity.issuer, identities.c.subject == identity.subject)
        .where(~reviewers.c.disabled, ~reviewers.c.demo | demo_mode)
    )
    name: str | None = await db.scalar(query.with_for_update(key_share=True))
    return name
