"""What a reviewer needs to know about the order behind an approval."""

from typing import Any
from uuid import UUID

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel
from sqlalchemy import select

from countersign_refunds.payouts.split import shares
from countersign_refunds.rules.changes import changes_between
from countersign_refunds.rules.purchase import GRANTED, Purchase
from countersign_refunds.store import purchases
from countersign_refunds.store.tables import assessments, requests
from countersign_runtime.store.database import Database


class ApprovalQuery(BaseModel):
    approval_id: UUID


def review_routes(database: Database) -> APIRouter:
    router = APIRouter()

    @router.post("/approval-order")
    async def approval_order(query: ApprovalQuery) -> dict[str, Any]:
        as_asked = (
            select(assessments.c.purchase)
            .join(requests, requests.c.turn_id == assessments.c.turn_id)
            .where(requests.c.approval_id == query.approval_id)
        )
        async with database.reading() as db:
            stored = await db.scalar(as_asked)
            then = Purchase.model_validate(stored) if stored else None
            now = await purchases.find(db, then.order.id) if then else None
        if then is None or now is None:
            raise HTTPException(404, "There is no request with that id.")
        return {
            "order": order_for_staff(now),
            "order_changes": changes_between(then, now),
            "manual_minor": _beyond_the_card(now, query.approval_id),
        }

    return router


def _beyond_the_card(purchase: Purchase, approval_id: UUID) -> int:
    """The part of a waiting request that would become a task, such as a gift card's share."""
    granted = sum(claim.owed_minor for claim in purchase.claims if claim.state in GRANTED)
    return sum(
        shares(
            purchase.order, request.amount_minor, granted + purchase.refunded_elsewhere_minor
        ).manual_minor
        for request in purchase.undecided
        if request.approval_id == approval_id
    )


def order_for_staff(purchase: Purchase) -> dict[str, Any]:
    order = purchase.order
    shown = {"approval_id", "state", "amount_minor", "approved_minor", "asked_at"}
    return order.model_dump() | {
        "status": purchase.status,
        "total_minor": order.total_minor,
        "paid_minor": order.paid_minor,
        "refunded_minor": purchase.refunded_elsewhere_minor,
        "disputed": purchase.disputed,
        "refunds": [request.model_dump(include=shown) for request in purchase.requests],
    }
