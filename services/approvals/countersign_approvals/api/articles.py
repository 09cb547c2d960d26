"""The help center's articles, for admins. The retriever keeps them and has each change audited."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field

from countersign_approvals.api.access import Admin
from countersign_approvals.api.lookups import Search
from countersign_contracts.base import Strict, Text
from countersign_runtime.http.internal import Peer

ARTICLES_AT_ONCE = 50
BODY_LIMITS = dict.fromkeys(("/v1/articles", "/v1/article"), 2 * 1024 * 1024)
# A change is answered once it can be searched for, and a large index takes a while to build.
_INDEXING_SECONDS = 300

# In the query, since an imported id may hold slashes and dots.
ArticleId = Annotated[Text, Query(min_length=1, max_length=200)]


class ArticleQuery(Strict):
    q: Text = Field("", max_length=200)
    show: Literal["all", "edited", "deleted"] = "all"
    cursor: int = Field(0, ge=0, le=10**9)


class NewArticle(Strict):
    title: Text
    body: Text
    url: Text | None = Field(None, max_length=2000)


class ArticleVersion(Strict):
    based_on: Text
    """The `version` that was read."""


class ArticleEdit(NewArticle, ArticleVersion):
    pass


async def listed(retriever: Peer, query: ArticleQuery) -> dict[str, Any]:
    wanted = {"shown": query.show, "words": query.q, "offset": query.cursor}
    found = await retriever.ask("/staff-articles/list", wanted | {"limit": ARTICLES_AT_ONCE}, 15)
    end = query.cursor + ARTICLES_AT_ONCE
    return {**found, "next": str(end) if end < found["total"] else None}


def article_routes(retriever: Peer) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["articles"])

    async def change(verb: str, fields: Strict, **more: str) -> dict[str, Any]:
        body = fields.model_dump() | more
        return dict(await retriever.relay(f"/staff-articles/{verb}", _INDEXING_SECONDS, json=body))

    @router.get("/articles")
    async def list_articles(query: Annotated[ArticleQuery, Query()], _: Admin) -> dict[str, Any]:
        return await listed(retriever, query)

    @router.post("/articles", status_code=201)
    async def write_article(new: NewArticle, admin: Admin) -> dict[str, Any]:
        return await change("save", new, by=admin.name)

    @router.post("/articles/try")
    async def try_question(question: Search, _: Admin) -> dict[str, Any]:
        """The closest passages, and whether the first is close enough to answer from."""
        return dict(await retriever.ask("/trial", {"text": question.text}, 30))

    @router.get("/article")
    async def read_article(id: ArticleId, _: Admin) -> dict[str, Any]:
        if found := await retriever.ask("/staff-articles/find", {"id": id}):
            return dict(found)
        raise HTTPException(404, "There is no article with that id.")

    @router.put("/article")
    async def edit_article(id: ArticleId, edit: ArticleEdit, admin: Admin) -> dict[str, Any]:
        """Restores a deleted one. 409 if it has changed since `based_on`."""
        return await change("save", edit, id=id, by=admin.name)

    @router.post("/article/delete")
    async def delete_article(id: ArticleId, seen: ArticleVersion, admin: Admin) -> dict[str, Any]:
        """It can be restored, until it is deleted a second time."""
        return await change("delete", seen, id=id, by=admin.name)

    return router
