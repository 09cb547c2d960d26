import pytest

from countersign_classifier.app import build
from countersign_classifier.routing.local_model.cache import trained_model
from countersign_classifier.routing.local_model.examples import SHIPPED, read_examples
from countersign_classifier.routing.message_reader import MessageReader
from countersign_classifier.settings import ClassifierSettings
from countersign_contracts.topology import CLASSIFIER
from countersign_runtime.models.embedding import Embedder, EmbeddingSettings


@pytest.fixture(scope="session")
def embedder():
    return Embedder(EmbeddingSettings())


@pytest.fixture(scope="session")
def reader(embedder):
    cache_dir = EmbeddingSettings().cache_dir
    return MessageReader(trained_model(read_examples(SHIPPED), embedder, cache_dir), embedder)


@pytest.fixture
async def classifier(harness):
    return await harness.start(CLASSIFIER, ClassifierSettings, build)
