"""What an admin or the operator does to someone's access."""

from pydantic import StrictBool
from sqlalchemy import func, select, update

from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.staff import identities, lockout, second_factor, sessions
from countersign_approvals.staff.reviewers import (
    Credentials,
    ReviewerStatus,
    everyone,
    new_credentials,
)
from countersign_approvals.tables import reviewers
from countersign_approvals.unit_of_work import Work
from countersign_contracts.base import Strict, fold_case
from countersign_contracts.refunds import Role


class Change(Strict):
    role: Role | None = None
    enabled: StrictBool | None = None


async def change(
    work: Work, name: str, wanted: Change, *, by: str, demo: bool = False
) -> ReviewerStatus | Refusal:
    before = await _find(work, name, demo=demo)
    if isinstance(before, Refusal):
        return before
    name, role = before.name, wanted.role or before.role
    disabled = before.disabled if wanted.enabled is None else not wanted.enabled
    after = before.model_copy(update={"role": role, "disabled": disabled})
    if disabled and name == by:
        return Refusal(Cause.NOT_ALLOWED, "You cannot disable yourself.")
    admins = [each.name for each in await everyone(work.db) if _is_lasting_admin(each)]
    if admins == [name] and not _is_lasting_admin(after):
        return Refusal(
            Cause.NOT_ALLOWED, f"{name} is the last admin. Make someone else an admin first."
        )
    await _update(work, name, role=role, disabled=disabled)
    if disabled:
        await sessions.end_all(work.db, name)
    if role != before.role:
        await work.record(by, "reviewer.role_changed", name, role=role, was=before.role)
    if disabled != before.disabled:
        await work.record(by, "reviewer.disabled" if disabled else "reviewer.enabled", name)
    return after


async def reset(work: Work, name: str, *, by: str, demo: bool = False) -> Credentials | Refusal:
    """Leaves one way in, which is open: a new password and token."""
    person = await _find(work, name, demo=demo)
    if isinstance(person, Refusal):
        return person
    if (name := person.name) == by:
        # It would remove their second factor with neither a password nor a code.
        return Refusal(
            Cause.NOT_ALLOWED,
            "You cannot reset yourself. Ask another admin, or use `countersign reviewers reset`.",
        )
    credentials, hashes = await new_credentials(name)
    await _update(work, name, disabled=False, **hashes)
    await identities.clear(work.db, name)
    await second_factor.clear(work.db, name)
    await sessions.end_all(work.db, name)
    await lockout.lift(work.db, name)
    await work.record(by, "reviewer.reset", name)
    return credentials


async def _find(work: Work, name: str, *, demo: bool) -> ReviewerStatus | Refusal:
    # One change at a time, or two admins could each remove the other.
    await work.db.execute(select(func.pg_advisory_xact_lock(func.hashtext("manage staff"))))
    named = [each for each in await everyone(work.db) if fold_case(each.name) == fold_case(name)]
    if not named:
        return Refusal(Cause.NOT_FOUND, f"There is no reviewer named {name}.")
    if demo and not named[0].demo:
        return Refusal(Cause.ROLE_TOO_LOW, "A demo account can change only demo accounts.")
    return named[0]


def _is_lasting_admin(person: ReviewerStatus) -> bool:
    """A demo account stops working with demo mode, so it does not count."""
    return person.role is Role.ADMIN and person.enabled and not person.demo


async def _update(work: Work, name: str, **values: object) -> None:
    await work.db.execute(update(reviewers).where(reviewers.c.name == name).values(**values))
