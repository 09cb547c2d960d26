from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from countersign_contracts.base import Text
from countersign_refunds.rules.policy import InvalidPolicy
from countersign_refunds.store import policies
from countersign_runtime.store.database import Database


class PolicyFile(BaseModel):
    toml: Text


def policy_routes(database: Database) -> APIRouter:
    router = APIRouter(prefix="/policy")

    @router.get("")
    async def read_policy() -> dict[str, str | None]:
        """`toml` is null until a policy is set."""
        async with database.reading() as db:
            toml, policy = await policies.current_toml(db), await policies.current(db)
        return {"version": policy.version, "time_zone": policy.time_zone, "toml": toml}

    @router.put("")
    async def set_policy(file: PolicyFile) -> dict[str, str]:
        try:
            async with database.transaction() as work:
                return {"version": (await policies.make_current(work.db, file.toml)).version}
        except InvalidPolicy as error:
            raise HTTPException(422, str(error)) from None

    return router
