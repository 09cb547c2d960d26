from fastapi import APIRouter
from pydantic import BaseModel, field_validator

from countersign_contracts.base import Text
from countersign_contracts.shop import COMMAND_LINE
from countersign_refunds.api.policy_publisher import Publisher
from countersign_refunds.policy.policy import parse_policy
from countersign_refunds.requests.replay import Replay, replay
from countersign_refunds.store import policies
from countersign_runtime.store.database import Database


class PolicyFile(BaseModel):
    toml: Text

    @field_validator("toml")
    @classmethod
    def _is_a_policy(cls, toml: str) -> str:
        parse_policy(toml)
        return toml


def policy_routes(database: Database, publisher: Publisher) -> APIRouter:
    router = APIRouter(prefix="/policy")

    @router.get("")
    async def read_policy() -> dict[str, str | None]:
        """`toml` is null until a policy is set."""
        async with database.reading() as db:
            toml, policy = await policies.current_toml(db), await policies.current(db)
        return {
            "version": policy.version,
            "time_zone": policy.time_zone,
            "currency": policy.currency,
            "toml": toml,
        }

    @router.put("")
    async def set_policy(file: PolicyFile) -> dict[str, str]:
        return {"version": (await publisher.set_policy(file.toml, COMMAND_LINE)).version}

    @router.post("/replay")
    async def replay_policy(file: PolicyFile) -> Replay:
        async with database.transaction() as work:
            return await replay(work.db, parse_policy(file.toml))

    return router
