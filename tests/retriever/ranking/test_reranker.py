import asyncio
import threading

import numpy as np
import pytest

from countersign_contracts.conversation import Outcome, ReplyReady
from countersign_retriever.api import operator
from countersign_retriever.ranking.models.encoders import LargeEmbedder, Reader
from countersign_retriever.ranking.models.loading import fetch_models, load_models
from countersign_retriever.ranking.models.published import EMBEDDER, READER
from countersign_retriever.search.reranker_vectors import RerankerVectors
from countersign_retriever.settings import RerankerSettings
from countersign_runtime.models.local import ModelUnavailable
from tests.retriever.answering.test_claude_answers import turn as funded_turn
from tests.retriever.helpers import DELIVERY, LOGIN, ask, question, start

PARKING = (
    "Visiting: Parking. There are twelve free spaces behind the building, and two of them are "
    "kept for blue badge holders. The gate is locked at nine in the evening."
)
VET = {
    "id": "surgery",
    "title": "Operations",
    "body": "## Recovery at home\n\nKeep your pet quiet, with its protective collar on, for ten "
    "days. We remove stitches at a free check after that.",
}


def folder_of(model):
    return fetch_models(RerankerSettings())[model]


@pytest.mark.parametrize(
    ("asked", "of_the_float_model"),
    [("When is the gate locked?", 4.66), ("How much is a consultation?", -5.59)],
)
def test_the_converted_reader_scores_like_the_tuned_one_in_pytorch(asked, of_the_float_model):
    odds = Reader(folder_of(READER)).odds_of_answering(asked, PARKING)

    assert odds == pytest.approx(of_the_float_model, abs=0.5)


def test_the_converted_embedder_measures_like_the_tuned_one_in_pytorch():
    embed = LargeEmbedder(folder_of(EMBEDDER)).embed
    questions = ["Where can I leave my car?", "How much is a consultation?"]

    similarities = np.array([embed(asked) for asked in questions]) @ embed(PARKING)

    assert similarities == pytest.approx([0.483, 0.052], abs=0.025)


def test_any_text_gets_a_score():
    reader = Reader(folder_of(READER))

    for asked, passage in [("?", ""), ("🙂" * 300, "x" * 9000), ("why " * 400, "so " * 400)]:
        assert np.isfinite(reader.odds_of_answering(asked, passage))


@pytest.mark.parametrize(
    ("second_opinion", "outcome"), [(True, Outcome.ANSWERED), (False, Outcome.SUGGESTED)]
)
async def test_it_recognises_a_paraphrase_that_the_small_model_doubts(
    harness, second_opinion, outcome
):
    await start(harness, DELIVERY, LOGIN, VET, second_opinion=second_opinion)

    reply = await ask(harness, "How long must my dog wear the cone?")

    assert reply.outcome is outcome


async def test_it_serves_a_keyed_retriever_while_claude_is_down(harness, claude):
    await start(harness, DELIVERY, LOGIN, VET, **claude.settings)

    ready = await funded_turn(harness, "How long must my dog wear the cone?")

    assert ready.reply.outcome is Outcome.ANSWERED
    assert "model_unavailable" in [step.failure for step in ready.steps]


async def test_a_message_that_is_one_word_from_a_clear_match_gets_a_second_opinion(harness):
    body = "## Error E-31\n\nThis code means that the drum is jammed. Open the door and free it."
    await start(harness, DELIVERY, LOGIN, {"id": "errors", "title": "Error codes", "body": body})

    covered = await ask(harness, "What does error E-31 mean?")
    other = await ask(harness, "What does error E-58 mean?")

    assert (covered.outcome, other.outcome) == (Outcome.ANSWERED, Outcome.SUGGESTED)


async def test_sharing_one_word_with_a_title_does_not_make_a_message_its_topic(harness):
    body = "## Prices\n\nDelivery costs €4 to France and €7 to Norway. Express delivery costs €12."
    await start(harness, LOGIN, VET, {"id": "costs", "title": "Delivery costs", "body": body})

    topic = await ask(harness, "delivery prices")
    other = await ask(harness, "How much is delivery to Japan?")

    assert (topic.outcome, other.outcome) == (Outcome.ANSWERED, Outcome.SUGGESTED)


async def test_it_cannot_raise_the_relevance_of_a_message_in_jargon(harness):
    await start(harness, DELIVERY, LOGIN, VET)

    reply = await ask(harness, "How long must my dog wear the cone after TPLO and meloxicam?")

    assert reply.outcome is Outcome.SUGGESTED


async def test_stuck_models_hold_up_no_clear_question_and_doubtful_ones_get_suggestions(
    harness, monkeypatch
):
    released = threading.Event()
    monkeypatch.setattr(Reader, "odds_of_answering", lambda *_: released.wait(60))
    monkeypatch.setattr("countersign_retriever.ranking.reranker.PATIENCE_SECONDS", 4)
    await start(harness, DELIVERY, LOGIN, VET)
    try:
        for _ in range(40):
            await harness.publish(question("How long must my dog wear the cone?"))
        await harness.publish(question("How do I reset my password?"))
        await harness.settled()
    finally:
        released.set()

    first, *doubtful = [ready.reply for ready in await harness.events(ReplyReady)]
    assert first.outcome is Outcome.ANSWERED
    assert [reply.outcome for reply in doubtful] == [Outcome.SUGGESTED] * 40


async def test_passages_are_embedded_at_import_and_not_again_after_a_restart(harness, monkeypatch):
    await (await start(harness, DELIVERY, LOGIN, VET)).stop()
    embedded, embed = [], LargeEmbedder.embed

    def recording(self, text):
        embedded.append(text)
        return embed(self, text)

    monkeypatch.setattr(LargeEmbedder, "embed", recording)
    await start(harness)

    reply = await ask(harness, "How long must my dog wear the cone?")

    assert (reply.outcome, embedded) == (Outcome.ANSWERED, ["How long must my dog wear the cone?"])


async def test_a_question_does_not_wait_for_passages_that_are_still_to_be_embedded(
    harness, monkeypatch
):
    monkeypatch.setattr(RerankerVectors, "make", lambda _: asyncio.Event().wait())
    monkeypatch.setattr(operator, "IMPORT_PATIENCE_SECONDS", 0)
    await start(harness, DELIVERY, LOGIN, VET)

    reply = await ask(harness, "How long must my dog wear the cone?")

    assert reply.outcome is Outcome.ANSWERED


def test_missing_copies_are_named_and_leave_nothing_half_made(tmp_path):
    settings = RerankerSettings(cache_dir=tmp_path, second_opinion_folder=tmp_path / "copies")

    with pytest.raises(ModelUnavailable, match=r"copies/qnli-electra-base/model\.safetensors"):
        load_models(settings)

    assert not [path for path in (tmp_path / "models").iterdir() if path.is_dir()]


async def test_clear_questions_are_answered_when_the_models_cannot_be_had(harness, monkeypatch):
    monkeypatch.setattr(
        "countersign_retriever.ranking.models.encoders.Reader.__init__", lambda *_: 1 / 0
    )
    await start(harness, DELIVERY, LOGIN)

    reply = await ask(harness, "How do I reset my password?")

    assert reply.outcome is Outcome.ANSWERED
