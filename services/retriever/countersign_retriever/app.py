"""Wires the retriever together."""

import structlog

from countersign_contracts.refunds import PolicyPublished
from countersign_contracts.topology import APPROVALS, GATEWAY, RETRIEVER
from countersign_retriever.answering.answerer import add_answering
from countersign_retriever.api.grouping import grouping_routes
from countersign_retriever.api.operator import article_routes
from countersign_retriever.api.reading import reading_routes
from countersign_retriever.api.staff import staff_routes
from countersign_retriever.api.staff_articles import staff_article_routes
from countersign_retriever.api.staff_uploads import staff_upload_routes
from countersign_retriever.ranking.follow_ups import FollowUps
from countersign_retriever.ranking.grouping import Grouper
from countersign_retriever.ranking.models.loading import load_models
from countersign_retriever.ranking.models.published import EMBEDDER
from countersign_retriever.ranking.readings import Readings
from countersign_retriever.ranking.reranker import Reranker
from countersign_retriever.ranking.shortlist import Shortlister
from countersign_retriever.search.editing import Editor
from countersign_retriever.search.help_center import HelpCenter
from countersign_retriever.search.index import Index
from countersign_retriever.search.local_index import LocalIndex
from countersign_retriever.search.reranker_vectors import RerankerVectors
from countersign_retriever.search.store import ArticleStore
from countersign_retriever.search.vectors import recipe_of
from countersign_retriever.search.weaviate.collections import Collections
from countersign_retriever.settings import RetrieverSettings, WeaviateSettings
from countersign_runtime.models.embedding import Embedder
from countersign_runtime.models.local import ModelUnavailable
from countersign_runtime.process import run
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database

log = structlog.get_logger(__name__)


def build(settings: RetrieverSettings) -> Service:
    service = Service(RETRIEVER, settings)
    embedder = Embedder(settings)
    database, recipe = Database(service, settings), recipe_of(embedder)
    store = ArticleStore(database, recipe)
    index: Index = LocalIndex(store)
    if settings.weaviate_url:
        index = _weaviate_index(service, settings, Collections(database, recipe), store)
    reranker, its_vectors = _reranker(settings, database, store)
    help_center = HelpCenter(store, embedder, index, its_vectors)
    shortlister = Shortlister(help_center, reranker, settings.min_relevance)

    add_answering(service, Readings(shortlister, FollowUps(embedder)), settings)
    service.bus.on(PolicyPublished, help_center.publish_policy)
    service.serve_internally(article_routes(help_center, shortlister))
    service.serve_internally(staff_routes(shortlister), APPROVALS)
    service.serve_internally(grouping_routes(Grouper(embedder)), APPROVALS)
    editor = Editor(database, store, help_center)
    service.serve_internally(staff_article_routes(database, editor, help_center), APPROVALS)
    service.serve_internally(staff_upload_routes(help_center), APPROVALS)
    service.serve_internally(reading_routes(database), GATEWAY)
    # Every search checks too. This spares the first one after a start or an import the wait.
    service.every(5, help_center.catch_up)
    if its_vectors:
        service.every(5, its_vectors.make)
    service.on_stop.insert(0, help_center.close)  # before the database closes
    return service


def _reranker(
    settings: RetrieverSettings, database: Database, store: ArticleStore
) -> tuple[Reranker, RerankerVectors] | tuple[None, None]:
    try:
        models = load_models(settings)
    except ModelUnavailable as error:
        log.warning("answering without the reranker", reason=str(error))
        models = None
    if not models:
        return None, None
    reader, embedder = models
    vectors = RerankerVectors(database, store, EMBEDDER.converted_name, embedder.embed)
    return Reranker(reader, embedder, vectors), vectors


def _weaviate_index(
    service: Service, settings: WeaviateSettings, collections: Collections, store: ArticleStore
) -> Index:
    # Imported here, because the client and gRPC are slow to load and large.
    from countersign_retriever.search.weaviate.connection import WeaviateConnection
    from countersign_retriever.search.weaviate.index import WeaviateIndex

    connection = WeaviateConnection(settings)
    index = WeaviateIndex(connection, collections, store)
    service.readiness["weaviate"] = index.probe
    service.every(30, index.drop_expired)
    service.on_stop.append(connection.close)
    return index


def main() -> None:
    try:
        run(RETRIEVER, RetrieverSettings, build)
    except ModelUnavailable as error:
        raise SystemExit(str(error)) from None
