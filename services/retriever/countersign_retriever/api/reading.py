"""Lets the gateway show a customer the article that an answer cites."""

import asyncio

from fastapi import APIRouter
from sqlalchemy import select

from countersign_contracts.base import Frozen, Text
from countersign_retriever.articles.markup.sections import Section, split_sections
from countersign_retriever.tables import articles
from countersign_runtime.store.database import Database


class ById(Frozen):
    id: Text


class ReadableArticle(Frozen):
    title: str
    sections: list[Section]


def reading_routes(database: Database) -> APIRouter:
    router = APIRouter(prefix="/articles")

    @router.post("/read")
    async def read_article(wanted: ById) -> ReadableArticle | None:
        """As plain text, so that no markup from a help center reaches a page."""
        query = select(articles.c.title, articles.c.body).where(articles.c.id == wanted.id)
        async with database.reading() as db:
            row = (await db.execute(query)).first()
        if row is None:
            return None
        sections = await asyncio.to_thread(split_sections, row.body)
        return ReadableArticle(title=row.title, sections=sections)

    return router
