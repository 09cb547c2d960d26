"""The policy as an admin edits it, through approvals."""

from difflib import unified_diff
from importlib.resources import files

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from countersign_contracts.base import Frozen, Text
from countersign_refunds.api.policy import PolicyFile
from countersign_refunds.api.policy_publisher import Overtaken, Publisher
from countersign_refunds.policy.differences import Difference, differences
from countersign_refunds.policy.policy import NO_POLICY, InvalidPolicy, parse_policy
from countersign_refunds.requests.replay import Effect, effect_of_edit
from countersign_refunds.store import policies
from countersign_refunds.store.policies import Revision
from countersign_runtime.store.database import Database

MOST_REPLAYED = 2000
STARTER = files("countersign_refunds.policy").joinpath("starter.toml").read_text("utf-8")


class Draft(BaseModel):
    toml: Text


class Edit(PolicyFile):
    based_on: int
    by: str
    note: Text = ""


class RevisionQuery(BaseModel):
    before: int | None = None
    limit: int


class Preview(Frozen):
    mistakes: list[str] = []
    """If there are any, nothing else is given."""
    version: str | None = None
    current: Revision | None = None
    """What it is compared with."""
    differences: list[Difference] = []
    diff: list[str] = []
    """Of the text, comments and all."""
    replay: Effect | None = None


def staff_policy_routes(database: Database, publisher: Publisher) -> APIRouter:
    router = APIRouter(prefix="/staff-policy")

    @router.post("/revisions")
    async def list_revisions(query: RevisionQuery) -> list[Revision]:
        async with database.reading() as db:
            return await policies.revisions(db, query.limit, query.before)

    @router.post("/starter")
    async def starting_policy() -> str:
        return STARTER

    @router.post("/preview")
    async def preview(draft: Draft) -> Preview:
        try:
            policy = parse_policy(draft.toml)
        except InvalidPolicy as error:
            return Preview(mistakes=error.mistakes)
        async with database.transaction() as work:
            current = await policies.latest(work.db)
            old = current.policy if current else None
            effect = await effect_of_edit(work.db, old or NO_POLICY, policy, MOST_REPLAYED)
        old_lines = current.toml.splitlines() if current else []
        diff = unified_diff(old_lines, draft.toml.splitlines(), n=1, lineterm="")
        return Preview(
            version=policy.version,
            current=current,
            differences=differences(old, policy),
            diff=list(diff)[2:],  # without the two files' names
            replay=effect,
        )

    @router.post("/save")
    async def save(edit: Edit) -> Revision:
        try:
            return await publisher.set_policy(edit.toml, edit.by, edit.note, edit.based_on)
        except Overtaken as error:
            raise HTTPException(409, str(error)) from None

    return router
