"""Records requests, and the assessments that they came from. The caller holds the order's lock."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from pydantic_core import to_jsonable_python
from sqlalchemy import any_, insert, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.requests import REFUND, Request
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest, RequestState
from countersign_refunds.kinds.kind import Assessment, Entitlement, verdict_of
from countersign_refunds.policy.policy import Policy
from countersign_refunds.store import policies, tables
from countersign_refunds.store.tables import assessments, requests


async def record_assessment(
    db: AsyncConnection,
    id: UUID,
    asked_at: datetime,
    purchase: Purchase,
    asked: Request,
    assessment: Assessment,
) -> None:
    """Keeps all that the policy was given, to see later what has changed or try another policy."""
    row = {
        "id": id,
        "order_id": purchase.order.id,
        "asked_at": asked_at,
        "purchase": purchase.model_dump(mode="json", exclude_defaults=True),
        "request": asked.as_request().model_dump(mode="json"),
        "verdict": verdict_of(assessment),
        "amount_minor": assessment.amount_minor if isinstance(assessment, Entitlement) else 0,
    }
    await db.execute(insert(assessments), row)


async def add(db: AsyncConnection, assessment_id: UUID, request: OpenedRequest) -> None:
    await db.execute(
        insert(requests), request.model_dump(mode="json") | {"assessment_id": assessment_id}
    )


async def move(
    db: AsyncConnection, approval_id: UUID, state: RequestState, approved_minor: int | None = None
) -> None:
    change = {"state": state} | (
        {} if approved_minor is None else {"approved_minor": approved_minor}
    )
    await db.execute(update(requests).where(requests.c.approval_id == approval_id).values(change))


async def narrow(db: AsyncConnection, approval_id: UUID, part: Entitlement) -> None:
    change = {
        "terms": part.terms.model_dump(mode="json"),
        "grant": part.grant.model_dump(mode="json"),
        "summary": part.summary,
        "translations": to_jsonable_python(part.translations),
        "narrowed_minor": part.amount_minor,
        "due_minor": part.due_minor,
    }
    await db.execute(update(requests).where(requests.c.approval_id == approval_id), change)


async def note_rewritten(db: AsyncConnection, request: OpenedRequest) -> None:
    grant = request.grant.model_dump(mode="json") | {"rewrote_lines": True}
    await db.execute(update(requests).filter_by(approval_id=request.approval_id), {"grant": grant})


async def as_asked(db: AsyncConnection, approval_id: UUID) -> tuple[Policy, Purchase]:
    """The policy and the order that the request was worked out from."""
    toml = select(tables.policies.c.toml).filter_by(version=requests.c.policy_version).limit(1)
    query = (
        select(toml.scalar_subquery(), assessments.c.purchase)
        .join_from(requests, assessments, requests.c.assessment_id == assessments.c.id)
        .where(requests.c.approval_id == approval_id)
    )
    text, purchase = (await db.execute(query)).one()
    return policies.parsed(text), Purchase.model_validate(purchase)


async def order_of(db: AsyncConnection, approval_id: UUID) -> str | None:
    order_id: str | None = await db.scalar(
        select(requests.c.order_id).filter_by(approval_id=approval_id)
    )
    return order_id


async def orders_with_one_waiting(db: AsyncConnection, among: Collection[str]) -> list[str]:
    query = select(requests.c.order_id).where(
        requests.c.state == RequestState.PENDING,
        requests.c.order_id == any_(literal(list(among), ARRAY(requests.c.order_id.type))),
    )
    return list(await db.scalars(query.distinct()))


async def orders_with_a_swap_waiting(db: AsyncConnection) -> list[str]:
    query = select(requests.c.order_id).where(
        requests.c.state == RequestState.PENDING,
        requests.c.kind != REFUND,
        requests.c.grant["units"] != literal({}, requests.c.grant.type),
    )
    return list(await db.scalars(query.distinct()))
