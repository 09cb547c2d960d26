"""An admin's change to one article. Each names the version that it was made from."""

from enum import Enum, auto

from sqlalchemy import delete, insert

from countersign_contracts.base import now
from countersign_contracts.shop import ArticleChange, ArticleChanged
from countersign_retriever.articles.article import Article
from countersign_retriever.search import listing
from countersign_retriever.search.help_center import HelpCenter
from countersign_retriever.search.listing import Stored
from countersign_retriever.search.store import ArticleStore, note_change, set_aside, take_turn
from countersign_retriever.tables import articles, deleted_articles
from countersign_runtime.store.database import Database, UnitOfWork


class Refusal(Enum):
    MISSING = auto()
    GENERATED = auto()
    OVERTAKEN = auto()


class Editor:
    def __init__(self, database: Database, store: ArticleStore, help_center: HelpCenter) -> None:
        self._database, self._store, self._help_center = database, store, help_center

    async def save(self, article: Article, based_on: str | None, by: str) -> Refusal | None:
        """One that is based on nothing is new. Saving a deleted one restores it."""
        embedded = await self._help_center.embed([article])
        async with self._database.transaction() as work:
            db = work.db
            await take_turn(db)
            old = await listing.find(db, article.id)
            if old and not old.deleted and (old.digest, old.url) == (article.digest, article.url):
                return None
            if (old or based_on is not None) and (refusal := _refusal(old, based_on)):
                return refusal
            for table in (articles, deleted_articles):
                await db.execute(delete(table).filter_by(id=article.id))
            origin = {"imported": bool(old and old.imported), "edited_by": by, "edited_at": now()}
            await db.execute(
                insert(articles), article.model_dump() | origin | {"digest": article.digest}
            )
            await self._store.insert_chunks(db, embedded)
            await note_change(db)
            change: ArticleChange = "restored" if old and old.deleted else "edited"
            _announce(work, change if old else "written", article, by)
        return None

    async def delete(self, id: str, based_on: str, by: str) -> Refusal | None:
        """It is set aside. Deleting it from there is for good."""
        async with self._database.transaction() as work:
            await take_turn(work.db)
            old = await listing.find(work.db, id)
            if (refusal := _refusal(old, based_on)) or not old:
                return refusal
            if old.deleted:
                await work.db.execute(delete(deleted_articles).filter_by(id=id))
            else:
                await set_aside(work.db, {id}, by)
                await note_change(work.db)
            _announce(work, "purged" if old.deleted else "deleted", old, by)
        return None


def _refusal(old: Stored | None, based_on: str | None) -> Refusal | None:
    if old is None:
        return Refusal.MISSING
    if old.generated:
        return Refusal.GENERATED
    return Refusal.OVERTAKEN if old.version != based_on else None


def _announce(work: UnitOfWork, change: ArticleChange, article: Article | Stored, by: str) -> None:
    work.emit(ArticleChanged(by=by, change=change, article_id=article.id, title=article.title))
