"""Run while an image is built, so that its container need not download, train or write."""

import sys


def warm(service: str) -> None:
    # Imported late, because each image holds only its own service's libraries.
    if service == "classifier":
        from countersign_classifier.routing.local_model.cache import trained_model
        from countersign_classifier.routing.local_model.embedder import Embedder, EmbedderSettings
        from countersign_classifier.routing.local_model.examples import shipped_examples

        settings = EmbedderSettings()
        trained_model(shipped_examples(), Embedder(settings), settings.cache_dir)
    elif service == "retriever":
        from countersign_retriever.ranking.models.loading import fetch_models
        from countersign_retriever.settings import RerankerSettings
        from countersign_runtime.models import embedding

        embedding.Embedder(embedding.EmbeddingSettings())
        fetch_models(RerankerSettings())


if __name__ == "__main__":
    warm(sys.argv[1])
