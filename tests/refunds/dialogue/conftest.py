from functools import partial

import pytest

from countersign_classifier.settings import ClassifierSettings
from countersign_classifier.triage import Triage
from tests.classifier.conftest import embedder, reader  # noqa: F401
from tests.refunds.dialogue.orders import EVERY_KIND, EVERYDAY, PRODUCTS
from tests.refunds.dialogue.talk import Talk
from tests.support.shop import POLICY


@pytest.fixture
def talk_about(reader):  # noqa: F811
    triage = Triage(ClassifierSettings(nats_url="", nats_password=""), reader)
    return partial(Talk, triage, products=PRODUCTS)


@pytest.fixture
def everyday(talk_about):
    """With a policy that has only returns and cancellations."""
    return talk_about(*EVERYDAY, policy=POLICY)


@pytest.fixture
def talk(talk_about):
    return talk_about(*EVERY_KIND)
