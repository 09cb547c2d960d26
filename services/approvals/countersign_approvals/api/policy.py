"""The policy, for admins. Refunds keeps it, checks it and has each change audited."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field

from countersign_approvals.api.access import Admin
from countersign_contracts.base import Strict, Text
from countersign_contracts.money import format_money
from countersign_runtime.http.internal import Peer

REVISIONS_AT_ONCE = 20
CHANGES_SHOWN = 100
LAST_REVISION = 2**62

Revision = dict[str, Any]


class PolicyDraft(Strict):
    toml: Text


class PolicyEdit(PolicyDraft):
    based_on: int = Field(strict=True, ge=0, le=LAST_REVISION)
    """The revision that it replaces, or 0 for the first policy."""
    note: Text = Field("", max_length=2000)


async def revisions(
    refunds: Peer, before: int | None = None, limit: int = REVISIONS_AT_ONCE
) -> list[Revision]:
    return list(await refunds.ask("/staff-policy/revisions", {"before": before, "limit": limit}))


def policy_routes(refunds: Peer) -> APIRouter:
    router = APIRouter(prefix="/v1/policy", tags=["policy"])

    @router.get("")
    async def read_policy(_: Admin) -> Revision:
        for current in await revisions(refunds, limit=1):
            return current
        raise HTTPException(404, "No policy is set, so every request goes to a person.")

    @router.get("/revisions")
    async def list_revisions(
        _: Admin, cursor: Annotated[int | None, Query(ge=1, le=LAST_REVISION)] = None
    ) -> dict[str, Any]:
        """Newest first."""
        items = await revisions(refunds, cursor)
        more = len(items) == REVISIONS_AT_ONCE
        return {"items": items, "next": str(items[-1]["revision"]) if more else None}

    @router.post("/check")
    async def check_policy(draft: PolicyDraft, _: Admin) -> dict[str, Any]:
        """Its `mistakes`, or else how it differs and what it would have cost. Nothing is set."""
        preview: dict[str, Any] = await refunds.relay(
            "/staff-policy/preview", 60, json=draft.model_dump()
        )
        return preview | {"replay": preview["replay"] and _for_people(preview["replay"])}

    @router.put("")
    async def set_policy(edit: PolicyEdit, admin: Admin) -> Revision:
        """409 if `based_on` is no longer the current revision."""
        body = edit.model_dump() | {"by": admin.name}
        return dict(await refunds.relay("/staff-policy/save", 15, json=body))

    return router


def _for_people(replay: dict[str, Any]) -> dict[str, Any]:
    """The newest of its changes, and each amount in words as well."""
    changes = [
        change
        | {
            f"{side}_amount": format_money(change[f"{side}_minor"], change["currency"])
            for side in ("was", "would_be")
        }
        for change in reversed(replay["changes"][-CHANGES_SHOWN:])
    ]
    cost = [
        f"{format_money(abs(minor), currency)} {'less' if minor < 0 else 'more'}"
        for currency, minor in replay["cost_minor"].items()
        if minor
    ]
    return replay | {"changed": len(replay["changes"]), "changes": changes, "cost": cost}
