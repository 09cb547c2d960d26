"""A restored backup has forgotten what was paid since, so payouts wait until that is checked."""

from collections.abc import Awaitable, Callable

from fastapi import APIRouter, HTTPException

from countersign_contracts.base import Frozen
from countersign_refunds.payouts import controls
from countersign_runtime.store.database import Database


class Reconciled(Frozen):
    refunds_seen: int = 0
    disputes_seen: int = 0
    problems: list[str] = []
    """Look-ups that failed. The others were still made."""
    held_after_restore: bool = False


def reconciliation_routes(
    database: Database,
    with_provider: Callable[[], Awaitable[Reconciled]] | None,
    resume_held: Callable[[], None],
) -> APIRouter:
    router = APIRouter(prefix="/payouts")

    @router.post("/restored", status_code=204)
    async def hold() -> None:
        async with database.transaction() as work:
            await controls.set_restored(work.db, True)

    @router.post("/reconcile")
    async def reconcile(checked: bool = False) -> Reconciled:
        """`checked` says that a person has compared the rest, and ends the hold after a restore."""
        report = await with_provider() if with_provider else Reconciled()
        if checked and report.problems:
            problems = " ".join(report.problems)
            raise HTTPException(409, f"Stripe could not be read, so payouts stay held. {problems}")
        async with database.transaction() as work:
            if checked:
                await controls.set_restored(work.db, False)
            restored = (await controls.current(work.db)).restored
        resume_held()
        return report.model_copy(update={"held_after_restore": restored})

    return router
