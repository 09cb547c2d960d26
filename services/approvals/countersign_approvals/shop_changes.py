"""Puts in the audit log what other services have changed: the policy, articles and imports."""

from countersign_approvals.unit_of_work import Work
from countersign_contracts.base import Event
from countersign_contracts.shop import ArticleChanged, FileImported, PolicyChanged


async def audit_policy(event: PolicyChanged, work: Work) -> None:
    details = event.model_dump(mode="json", exclude={*Event.model_fields, "by", "note"})
    await work.record(event.by, "policy.changed", "policy", event.note, **details)


async def audit_article(event: ArticleChanged, work: Work) -> None:
    await work.record(event.by, f"article.{event.change}", event.article_id, title=event.title)


async def audit_import(event: FileImported, work: Work) -> None:
    details = event.model_dump(include={"file", "counts", "options"}, exclude_defaults=True)
    await work.record(event.by, f"{event.holds}.imported", event.holds, **details)
