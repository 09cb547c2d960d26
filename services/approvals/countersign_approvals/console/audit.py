"""The audit log, with each entry's details in words."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from sqlalchemy import select

from countersign_approvals.api.audit import Filter
from countersign_approvals.audit import filters
from countersign_approvals.console.formats import words
from countersign_approvals.console.pages import PageRoute, Pages, Viewer
from countersign_approvals.console.records import ON_A_PAGE, Position
from countersign_approvals.unit_of_work import Store
from countersign_contracts.money import format_money
from countersign_contracts.refunds import Role

_PAGES = {
    **dict.fromkeys(("approval", "payout", "return"), "/console/refunds/{}"),
    "ticket": "/console/tickets/{}",
    "draft": "/console/drafts/{}",
}
_WITH_ADMINS_PAGES = _PAGES | {
    **dict.fromkeys(("reviewer", "staff"), "/console/admin/people"),
    "payouts": "/console/admin",
    "policy": "/console/admin/policy",
    "article": "/console/admin/articles/edit?id={}",
}


class Detail(NamedTuple):
    label: str
    text: str
    url: str | None = None


def audit_page(pages: Pages, store: Store) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/audit")
    async def audit(viewer: Viewer, wanted: Filter, before: Position = None) -> HTMLResponse:
        log, role = wanted.entries(), viewer.reviewer.role
        query = select(log).order_by(log.c.position.desc()).limit(ON_A_PAGE + 1)
        async with store.reading() as db:
            rows = (
                await db.execute(query.where(log.c.position < before) if before else query)
            ).all()
            actors, actions = await filters.actors(db), await filters.actions(db)
        return pages.render(
            "audit",
            viewer,
            entries=[
                (row, _page_of(row.action, row.subject, role), list(_details(row.details)))
                for row in rows[:ON_A_PAGE]
            ],
            older=rows[ON_A_PAGE - 1].position if rows[ON_A_PAGE:] else None,
            wanted=wanted.model_dump(mode="json", exclude_none=True),
            actors=actors,
            actions=sorted({*actions, *(action.partition(".")[0] for action in actions)}),
        )

    return router


def _page_of(action: str, subject: str, role: Role) -> str | None:
    pages = _WITH_ADMINS_PAGES if role.covers(Role.ADMIN) else _PAGES
    page = pages.get(action.partition(".")[0])
    return page and page.format(quote(subject, safe=""))


def _details(details: Mapping[str, Any], currency: str | None = None) -> Iterator[Detail]:
    """By their shapes and names alone, so that a new action needs nothing here."""
    currency = details.get("currency", currency)
    for name, value in sorted(details.items()):
        is_money = name.endswith("_minor")
        if name == "daily_caps":
            caps = (format_money(cap, code) for code, cap in value.items())
            yield Detail("Daily caps", ", ".join(caps) or "None")
        elif name == "currency" or value in (None, "", [], {}) or (is_money and not value):
            continue
        elif name == "order_id":
            yield Detail("Order", value, f"/console/search?q={quote(value, safe='')}")
        elif is_money and currency:
            yield Detail(words(name.removesuffix("_minor")), format_money(value, currency))
        elif name in ("grounds", "kind", "method"):
            yield Detail(words(name), words(value))
        elif name == "terms":
            # Its amount is the entry's own.
            yield from _details({key: value[key] for key in value if key != "amount_minor"})
        else:
            yield Detail(words(name), _text(value, currency))


def _text(value: object, currency: str | None) -> str:
    match value:
        case bool():
            return "Yes" if value else "No"
        case list():
            return ", ".join(_text(each, currency) for each in value)
        case {"line_id": id, "quantity": quantity, **line}:
            swap = f" for {line['new_variant_id']}" if line.get("new_variant_id") else ""
            return f"{quantity} × {line.get('name') or id}{swap}"
        case dict():
            return "; ".join(f"{part.label}: {part.text}" for part in _details(value, currency))
    return str(value)
