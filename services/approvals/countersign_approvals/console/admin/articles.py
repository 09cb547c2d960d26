"""The help center's articles: the list, and one to write or edit."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from countersign_approvals.api.articles import ARTICLES_AT_ONCE, ArticleId, ArticleQuery, listed
from countersign_approvals.console.pages import AdminViewer, CannotShow, PageRoute, Pages
from countersign_contracts.base import Text
from countersign_runtime.http.internal import Peer


def article_pages(pages: Pages, retriever: Peer) -> APIRouter:
    router = APIRouter(prefix="/console/admin/articles", route_class=PageRoute)

    @router.get("")
    async def articles(
        viewer: AdminViewer, query: Annotated[ArticleQuery, Query()]
    ) -> HTMLResponse:
        found = await listed(retriever, query)
        previous = max(0, query.cursor - ARTICLES_AT_ONCE) if query.cursor else None
        return pages.render("admin/articles", viewer, query=query, found=found, previous=previous)

    @router.get("/new")
    async def new_article(viewer: AdminViewer, title: Text = "") -> HTMLResponse:
        return pages.render("admin/article", viewer, article=None, new_title=title[:500], done=None)

    @router.get("/edit")
    async def article(
        viewer: AdminViewer, id: ArticleId, done: Literal["searchable", "stored"] | None = None
    ) -> HTMLResponse:
        if not (found := await retriever.ask("/staff-articles/find", {"id": id})):
            raise CannotShow(404, "There is no such article. It may have been removed.")
        return pages.render("admin/article", viewer, article=found, done=done)

    return router
