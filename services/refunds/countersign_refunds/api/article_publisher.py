"""Keeps the help center's refund article level with the policy."""

from sqlalchemy import func, select

from countersign_contracts.refunds import PolicyPublished
from countersign_refunds.policy.article import TITLE, policy_article
from countersign_refunds.policy.policy import NO_POLICY, Policy
from countersign_refunds.store import policies
from countersign_runtime.store.database import Database, UnitOfWork

_POLICY_LOCK = 0x9011C4


class Publisher:
    def __init__(self, database: Database, *, indexed: bool) -> None:
        self._database, self._indexed = database, indexed

    async def set_policy(self, toml: str) -> Policy:
        async with self._database.transaction() as work:
            revision = await _next_revision(work)
            policy = await policies.make_current(work.db, toml)
            work.emit(self._article(policy, revision))
        return policy

    async def publish_current(self) -> None:
        """At each start too, since the setting or the article's wording may have changed."""
        async with self._database.transaction() as work:
            revision = await _next_revision(work)
            work.emit(self._article(await policies.current(work.db), revision))

    def _article(self, policy: Policy, revision: int) -> PolicyPublished:
        body = policy_article(policy) if self._indexed and policy is not NO_POLICY else None
        return PolicyPublished(title=TITLE, body=body, revision=revision)


async def _next_revision(work: UnitOfWork) -> int:
    """The database's clock, under a lock, so that a later revision never has an older policy."""
    await work.db.execute(select(func.pg_advisory_xact_lock(_POLICY_LOCK)))
    moment = (await work.db.execute(select(func.clock_timestamp()))).scalar_one()
    return int(moment.timestamp() * 1_000_000)
