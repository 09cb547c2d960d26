"""The articles as an admin reads and edits them, through approvals."""

import asyncio
import re
import secrets
from typing import Self

from fastapi import APIRouter, HTTPException
from pydantic import model_validator

from countersign_contracts.base import Frozen, Text
from countersign_retriever.api.reading import ById
from countersign_retriever.articles.article import Article
from countersign_retriever.articles.markup.sections import split_sections
from countersign_retriever.articles.readers.entries import Unreadable, refuse_deep_nesting
from countersign_retriever.search import listing
from countersign_retriever.search.editing import Editor, Refusal
from countersign_retriever.search.help_center import HelpCenter, NotIndexed
from countersign_retriever.search.listing import Listing, Shown, Stored
from countersign_runtime.store.database import Database

_REFUSALS = {
    Refusal.MISSING: (404, "There is no such article. It may have been removed meanwhile."),
    Refusal.GENERATED: (422, "That article is written from the policy. Change the policy instead."),
    Refusal.OVERTAKEN: (409, "Nothing was changed, because the article has changed meanwhile."),
}


class ListQuery(Frozen):
    shown: Shown = "all"
    words: Text = ""
    offset: int = 0
    limit: int


class Edit(Article):
    based_on: str | None = None
    by: str

    @model_validator(mode="before")
    @classmethod
    def _name_a_new_one(cls, fields: dict[str, str]) -> dict[str, str]:
        """The random end keeps it apart from any id that an import may bring."""
        words = re.findall(r"\w+", fields.get("title", "").casefold()[:60])
        return {"id": "-".join([*words, secrets.token_hex(4)])} | fields

    @model_validator(mode="after")
    def _can_be_parsed(self) -> Self:
        try:
            refuse_deep_nesting("body", self.body)
        except Unreadable as error:
            raise ValueError(str(error)) from None
        return self


class Deletion(ById):
    based_on: str
    by: str


class Changed(Frozen):
    article: Stored | None
    """None once it is deleted for good."""
    searchable: bool
    """False if the index is down. It takes the change when it is back."""


def staff_article_routes(database: Database, editor: Editor, help_center: HelpCenter) -> APIRouter:
    router = APIRouter(prefix="/staff-articles")

    @router.post("/list")
    async def list_articles(query: ListQuery) -> Listing:
        async with database.reading() as db:
            return await listing.listing(db, query.shown, query.words, query.offset, query.limit)

    @router.post("/find")
    async def find_article(wanted: ById) -> Stored | None:
        async with database.reading() as db:
            return await listing.find(db, wanted.id)

    @router.post("/save")
    async def save_article(edit: Edit) -> Changed:
        if not await asyncio.to_thread(split_sections, edit.body):
            raise HTTPException(422, "It needs text under its headings, for customers to be sent.")
        article = Article.model_validate(edit.model_dump())
        return await changed(article.id, await editor.save(article, edit.based_on, edit.by))

    @router.post("/delete")
    async def delete_article(it: Deletion) -> Changed:
        return await changed(it.id, await editor.delete(it.id, it.based_on, it.by))

    async def changed(id: str, refusal: Refusal | None) -> Changed:
        if refusal:
            raise HTTPException(*_REFUSALS[refusal])
        # Read first: the index can take seconds, in which another admin may change it again.
        article = await find_article(ById(id=id))
        try:
            await help_center.make_searchable()
        except NotIndexed:
            return Changed(article=article, searchable=False)
        return Changed(article=article, searchable=True)

    return router
