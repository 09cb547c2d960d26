"""The list behind each of the dashboard's figures."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import HTMLResponse

from countersign_approvals.api.insight import Days as DayCount
from countersign_approvals.console.pages import CannotShow, PageRoute, Pages, Viewer
from countersign_approvals.figures import money, waits, wording
from countersign_approvals.figures.calendar import Days
from countersign_approvals.figures.stats import Figures
from countersign_approvals.staff.sessions import Session
from countersign_contracts.figures import PAGE, ConversationFilter, MessageFilter
from countersign_contracts.money import Currency
from countersign_contracts.requests import Method


@dataclass(frozen=True)
class Listing:
    """What every list is asked."""

    viewer: Session
    days: Days
    page: int
    query: dict[str, str]

    def of(self, items: list[Any]) -> dict[str, Any]:
        return {"items": items[(self.page - 1) * PAGE :][:PAGE], "total": len(items)}


def figure_lists(pages: Pages, figures: Figures) -> APIRouter:
    router = APIRouter(prefix="/console/dashboard", route_class=PageRoute)

    async def listing(
        request: Request,
        viewer: Viewer,
        days: DayCount = 30,
        day: Annotated[date | None, Query(ge=date(2000, 1, 1), lt=date(3000, 1, 1))] = None,
        page: Annotated[int, Query(ge=1, le=1_000_000)] = 1,
    ) -> Listing:
        last = await figures.last_days(days)
        shown = Days(day, 1, last.zone) if day else last
        return Listing(viewer, shown, page, dict(request.query_params))

    Asked = Annotated[Listing, Depends(listing)]

    def show(name: str, asked: Listing, found: dict[str, Any], **more: Any) -> HTMLResponse:
        shown = {"asked": asked, "found": found, "page_size": PAGE, "wording": wording}
        return pages.render(f"figures/{name}", asked.viewer, 200, **shown, **more)

    @router.get("/conversations")
    async def conversations(
        asked: Asked, wanted: Annotated[ConversationFilter, Query()]
    ) -> HTMLResponse:
        found = await figures.conversations(asked.days.period, wanted, asked.page)
        return show("conversations", asked, found, wanted=wanted)

    @router.get("/messages")
    async def messages(asked: Asked, wanted: Annotated[MessageFilter, Query()]) -> HTMLResponse:
        found = await figures.messages(asked.days.period, wanted, asked.page)
        return show("messages", asked, found, wanted=wanted)

    @router.get("/decisions")
    async def decisions(asked: Asked) -> HTMLResponse:
        async with figures.store.reading() as db:
            found = await waits.decisions(db, asked.days.period, asked.page)
        return show("decisions", asked, found)

    @router.get("/money")
    async def amounts(
        asked: Asked, currency: Currency, part: money.Part, method: Method = Method.ORIGINAL
    ) -> HTMLResponse:
        async with figures.store.reading() as db:
            found = await money.listed(db, asked.days.period, currency, method, part, asked.page)
        return show("money", asked, found, currency=currency, method=method, part=part)

    @router.get("/questions")
    async def question_groups(asked: Asked) -> HTMLResponse:
        questions = await figures.unanswered(asked.days.period)
        found = asked.of([group.summary() for group in questions.groups])
        return show("question_groups", asked, found, grouping=questions)

    @router.get("/questions/{turn_id}")
    async def question_group(asked: Asked, turn_id: str) -> HTMLResponse:
        questions = await figures.unanswered(asked.days.period)
        if not (group := questions.group_with(turn_id)):
            raise CannotShow(404, "That question is no longer among the unanswered ones.")
        found = asked.of(group.conversations)
        return show("question_group", asked, found, group=group.summary(), grouping=questions)

    return router
