"""The five services in the test's own process."""

from countersign_classifier import app as classifier_app
from countersign_classifier.settings import ClassifierSettings
from countersign_contracts.topology import CLASSIFIER, GATEWAY, RETRIEVER
from countersign_retriever import app as retriever_app
from tests.support import shop


async def start_all(harness, *orders, **retriever_settings):
    """Each by its name."""
    classifier = await harness.start(CLASSIFIER, ClassifierSettings, classifier_app.build)
    retriever = await harness.start(
        RETRIEVER, retriever_app.RetrieverSettings, retriever_app.build, **retriever_settings
    )
    refunds = await shop.start_refunds(harness, *orders)
    gateway = await shop.start_gateway(harness, refunds, **shop.peer(RETRIEVER, retriever, GATEWAY))
    approvals = await shop.start_approvals(harness, refunds, gateway, retriever)
    return {
        each.service.name: each for each in (classifier, retriever, refunds, gateway, approvals)
    }
