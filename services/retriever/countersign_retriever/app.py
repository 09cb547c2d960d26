"""Wires the retriever together."""

from countersign_contracts.refunds import PolicyPublished
from countersign_contracts.topology import APPROVALS, GATEWAY, RETRIEVER
from countersign_retriever.answering.answerer import add_answering
from countersign_retriever.api.operator import article_routes
from countersign_retriever.api.reading import reading_routes
from countersign_retriever.api.staff import staff_routes
from countersign_retriever.search.help_center import HelpCenter
from countersign_retriever.search.index import Index
from countersign_retriever.search.local_index import LocalIndex
from countersign_retriever.search.store import ArticleStore
from countersign_retriever.search.vectors import recipe_of
from countersign_retriever.search.weaviate.collections import Collections
from countersign_retriever.settings import RetrieverSettings, WeaviateSettings
from countersign_runtime.models.embedding import Embedder
from countersign_runtime.models.local import ModelUnavailable
from countersign_runtime.process import run
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database


def build(settings: RetrieverSettings) -> Service:
    service = Service(RETRIEVER, settings)
    embedder = Embedder(settings)
    database, recipe = Database(service, settings), recipe_of(embedder)
    store = ArticleStore(database, recipe)
    index: Index = LocalIndex(store)
    if settings.weaviate_url:
        index = _weaviate_index(service, settings, Collections(database, recipe), store)
    help_center = HelpCenter(store, embedder, index)

    add_answering(service, help_center, embedder, settings)
    service.bus.on(PolicyPublished, help_center.publish_policy)
    service.serve_internally(article_routes(help_center))
    service.serve_internally(staff_routes(help_center), APPROVALS)
    service.serve_internally(reading_routes(database), GATEWAY)
    # Every search checks too. This spares the first one after a start or an import the wait.
    service.every(5, help_center.catch_up)
    service.on_stop.insert(0, help_center.close)  # before the database closes
    return service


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
