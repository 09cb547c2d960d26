import pytest

from countersign_classifier.app import build
from countersign_classifier.routing.local_model.cache import trained_model
from countersign_classifier.routing.local_model.embedder import Embedder, EmbedderSettings
from countersign_classifier.routing.local_model.examples import shipped_examples
from countersign_classifier.routing.message_reader import MessageReader
from countersign_classifier.settings import ClassifierSettings
from countersign_contracts.topology import CLASSIFIER


@pytest.fixture(scope="session")
def embedder():
    return Embedder(EmbedderSettings())


@pytest.fixture(scope="session")
def reader(embedder):
    cache_dir = EmbedderSettings().cache_dir
    return MessageReader(trained_model(shipped_examples(), embedder, cache_dir), embedder)


@pytest.fixture
async def classifier(harness):
    return await harness.start(CLASSIFIER, ClassifierSettings, build)
