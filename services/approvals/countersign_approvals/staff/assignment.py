"""Who can be given an item, and the rule that nobody loses one unasked."""

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.staff.reviewers import DEMO_TOUR, DEMO_VISITOR, Reviewer
from countersign_approvals.tables import reviewers
from countersign_contracts.base import fold_case


async def colleagues(db: AsyncConnection, *, demo_mode: bool) -> list[Reviewer]:
    """Everyone who can sign in."""
    row = reviewers.c
    query = select(reviewers).where(~row.disabled, row.name.not_in([DEMO_TOUR, DEMO_VISITOR]))
    rows = await db.execute(query.order_by(func.lower(row.name)))
    return [Reviewer.model_validate(r) for r in rows.mappings() if demo_mode or not r["demo"]]


async def colleague(db: AsyncConnection, name: str, *, demo_mode: bool) -> Reviewer | Refusal:
    for person in await colleagues(db, demo_mode=demo_mode):
        if fold_case(person.name) == fold_case(name.strip()):
            return person
    return Refusal(Cause.NOT_ALLOWED, f"Nobody who can sign in is named {name}.")


def refusal_to_move(
    owner: str | None, *, to: str | None, by: str, take_from: str | None
) -> Refusal | None:
    """`take_from` is a name and not a flag, so a yes about one colleague never costs another."""
    if owner is None or owner in (to, by) or fold_case(owner) == fold_case(take_from or ""):
        return None
    return Refusal(Cause.ALREADY_SETTLED, f"{owner} has this. Confirm that you take it from them.")
