"""Wires the classifier together."""

import os
import sys
from collections.abc import Callable
from functools import partial

from countersign_classifier.api import classify_routes
from countersign_classifier.handlers import route_message
from countersign_classifier.routing.local_model.cache import trained_model
from countersign_classifier.routing.local_model.embedder import Embedder
from countersign_classifier.routing.local_model.examples import (
    BadExamples,
    Example,
    read_examples,
    shipped_examples,
)
from countersign_classifier.routing.message_reader import MessageReader
from countersign_classifier.settings import ClassifierSettings
from countersign_classifier.triage import Triage
from countersign_contracts.dispatch import MessageReceived
from countersign_contracts.topology import CLASSIFIER
from countersign_runtime.models.local import ModelUnavailable
from countersign_runtime.process import run
from countersign_runtime.service import Service

# Turns that wait for Claude each hold a worker, and must leave some for those that do not.
TURNS_AT_ONCE = 512


def build(
    settings: ClassifierSettings, after_training: Callable[[], None] = lambda: None
) -> Service:
    examples = shipped_examples() + _own_examples(settings)
    embedder = Embedder(settings)
    reader = MessageReader(
        trained_model(examples, embedder, settings.cache_dir, after_training), embedder
    )
    triage = Triage(settings, reader)

    service = Service(CLASSIFIER, settings)
    service.bus.on(MessageReceived, partial(route_message, triage), workers=TURNS_AT_ONCE)
    service.serve_internally(classify_routes(triage))
    service.on_stop.extend([triage.close, reader.close])
    return service


def main() -> None:
    try:
        run(CLASSIFIER, ClassifierSettings, partial(build, after_training=_start_over))
    except BadExamples as error:
        raise SystemExit(f"Invalid settings: COUNTERSIGN_CLASSIFIER_EXAMPLES: {error}") from None
    except ModelUnavailable as error:
        raise SystemExit(str(error)) from None


def _start_over() -> None:
    """Training leaves 120 MB behind, which the process would hold for as long as it serves."""
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def _own_examples(settings: ClassifierSettings) -> list[Example]:
    return read_examples(settings.classifier_examples) if settings.classifier_examples else []
