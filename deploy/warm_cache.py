"""Run while an image is built, so that its container need not download, train or write."""

import sys


def warm(service: str) -> None:
    # Imported late, because each image holds only its own service's libraries.
    if service not in ("classifier", "retriever"):
        return
    from countersign_runtime.models.embedding import Embedder, EmbeddingSettings

    settings = EmbeddingSettings()
    embedder = Embedder(settings)
    if service == "classifier":
        from countersign_classifier.routing.local_model.cache import trained_model
        from countersign_classifier.routing.local_model.examples import SHIPPED, read_examples

        trained_model(read_examples(SHIPPED), embedder, settings.cache_dir)
    else:
        from countersign_retriever.ranking.models.loading import fetch_models
        from countersign_retriever.settings import RerankerSettings

        fetch_models(RerankerSettings())


if __name__ == "__main__":
    warm(sys.argv[1])
