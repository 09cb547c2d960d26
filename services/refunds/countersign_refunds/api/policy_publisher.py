"""Sets the policy, and keeps the audit log and the help center's article level with it."""

from sqlalchemy import func, select

from countersign_contracts.refunds import PolicyPublished
from countersign_contracts.shop import PolicyChanged
from countersign_refunds.policy.article import TITLE, policy_article
from countersign_refunds.policy.differences import differences
from countersign_refunds.policy.policy import NO_POLICY, Policy
from countersign_refunds.store import policies
from countersign_refunds.store.policies import Revision
from countersign_runtime.store.database import Database, UnitOfWork

_POLICY_LOCK = 0x9011C4


class Overtaken(Exception):
    """Someone else has set a policy since this one's editing began."""


class Publisher:
    def __init__(self, database: Database, *, indexed: bool) -> None:
        self._database, self._indexed = database, indexed

    async def set_policy(
        self, toml: str, by: str, note: str = "", based_on: int | None = None
    ) -> Revision:
        """`based_on` is the revision that it must replace, or 0 if it must be the first."""
        async with self._database.transaction() as work:
            moment = await _next_revision(work)
            current = await policies.latest(work.db)
            if current is None or current.toml != toml:
                _require_unchanged(current, based_on)
                current = await _replace(work, current, toml, by, note)
            work.emit(self._article(current.policy, moment))
        return current

    async def publish_current(self) -> None:
        """At each start too, since the setting or the article's wording may have changed."""
        async with self._database.transaction() as work:
            revision = await _next_revision(work)
            work.emit(self._article(await policies.current(work.db), revision))

    def _article(self, policy: Policy, revision: int) -> PolicyPublished:
        body = policy_article(policy) if self._indexed and policy is not NO_POLICY else None
        return PolicyPublished(title=TITLE, body=body, revision=revision)


def _require_unchanged(current: Revision | None, based_on: int | None) -> None:
    if based_on not in (None, current.revision if current else 0):
        who = (current and current.set_by) or "someone else"
        raise Overtaken(f"Nothing was saved, because {who} has changed the policy meanwhile.")


async def _replace(
    work: UnitOfWork, old: Revision | None, toml: str, by: str, note: str
) -> Revision:
    changes = list(map(str, differences(old.policy if old else None, policies.parsed(toml))))
    new = await policies.make_current(work.db, toml, by, note, changes)
    work.emit(
        PolicyChanged(
            by=by,
            note=note,
            revision=new.revision,
            old_version=old.version if old else None,
            new_version=new.version,
            changes=tuple(changes),
        )
    )
    return new


async def _next_revision(work: UnitOfWork) -> int:
    """The database's clock, under a lock, so that a later revision never has an older policy."""
    await work.db.execute(select(func.pg_advisory_xact_lock(_POLICY_LOCK)))
    moment = (await work.db.execute(select(func.clock_timestamp()))).scalar_one()
    return int(moment.timestamp() * 1_000_000)
