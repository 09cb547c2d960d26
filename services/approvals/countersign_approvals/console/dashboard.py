"""How the shop's support is going."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from countersign_approvals.api.insight import Days
from countersign_approvals.console.formats import span
from countersign_approvals.console.pages import PageRoute, Pages, Viewer
from countersign_approvals.console.plots import Plot, plot, round_durations, round_numbers
from countersign_approvals.figures import wording
from countersign_approvals.figures.money import WHOLES, Part
from countersign_approvals.figures.stats import Figures
from countersign_contracts.money import format_money

_PERCENTILES = {"median_seconds": "Median", "p90_seconds": "90th percentile"}


def dashboard_pages(pages: Pages, figures: Figures) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/dashboard")
    async def dashboard(viewer: Viewer, days: Days = 30) -> HTMLResponse:
        stats = await figures.stats(days)
        plots = {"states": _of_states(stats)} | {by: _of_waits(stats, by) for by in wording.WAITS}
        return pages.render(
            "figures/dashboard",
            viewer,
            stats=stats,
            waits=stats["first_reply"] | {"decision": stats["decision"]},
            plots=plots,
            accounts=[(account, _of_money(stats, account)) for account in stats["money"]],
            wholes=WHOLES,
            wording=wording,
        )

    return router


def _of_states(stats: Mapping[str, Any]) -> Plot:
    series = {state.value: name for state, (name, _) in wording.STATES.items()}
    days = {each["day"]: each["states"] for each in stats["daily"]}
    return plot(series, days, "{:,.0f}".format, round_numbers())


def _of_waits(stats: Mapping[str, Any], by: str) -> Plot:
    days = {each["day"]: (each | each["first_reply"])[by] for each in stats["daily"]}
    return plot(_PERCENTILES, days, span, round_durations(), stacked=False)


def _of_money(stats: Mapping[str, Any], account: Mapping[str, Any]) -> Plot:
    series = {part.value: wording.MONEY[part][0] for part in WHOLES[Part.APPROVED]}
    days = dict(zip((each["day"] for each in stats["daily"]), account["daily"], strict=True))
    currency = account["currency"]
    return plot(series, days, lambda minor: format_money(int(minor), currency), round_numbers())
