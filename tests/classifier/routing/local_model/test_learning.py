"""Examples, training and the cached model."""

import os
import subprocess
import sys

import numpy as np
import pytest

from countersign_classifier.routing.labels import Label
from countersign_classifier.routing.local_model.cache import trained_model
from countersign_classifier.routing.local_model.embedder import Embedder, EmbedderSettings
from countersign_classifier.routing.local_model.examples import (
    SHIPPED,
    BadExamples,
    Example,
    read_examples,
)
from countersign_classifier.routing.message_reader import MessageReader
from countersign_runtime.models.local import ModelUnavailable

ENGLISH = read_examples(SHIPPED / "en")
FEW = [
    example for label in Label for example in [each for each in ENGLISH if each.label is label][-4:]
]


class Counting:
    """The real embedder, counting the texts that it is given."""

    def __init__(self, embedder, name="counted"):
        self.name, self.texts, self._embedder = name, 0, embedder

    def embed(self, texts):
        self.texts += len(texts)
        return self._embedder.embed(texts)


def test_a_second_start_loads_the_same_model_without_training(embedder, tmp_path):
    first, warm = trained_model(FEW, embedder, tmp_path), Counting(embedder, embedder.name)

    second = trained_model(FEW, warm, tmp_path)

    assert warm.texts == 0
    assert np.array_equal(first.meaning, second.meaning)
    assert first.skim("where is my order") == second.skim("where is my order")


def test_only_a_start_that_has_cached_a_new_model_is_told_to_start_over(embedder, tmp_path):
    told = []
    (tmp_path / "a file").touch()

    trained_model(FEW, embedder, tmp_path / "a file", lambda: told.append("unwritable"))
    trained_model(FEW, embedder, tmp_path, lambda: told.append("first"))
    trained_model(FEW, embedder, tmp_path, lambda: told.append("warm"))

    assert told == ["first"]


def test_another_embedding_model_trains_again(embedder, tmp_path):
    trained_model(FEW, embedder, tmp_path)
    other = Counting(embedder)

    trained_model(FEW, other, tmp_path)

    assert other.texts == len(FEW)


@pytest.mark.parametrize("kept_bytes", [0, 3, 5000])
def test_a_damaged_cache_is_replaced(embedder, tmp_path, kept_bytes):
    trained_model(FEW, embedder, tmp_path)
    [cached] = (tmp_path / "classifier").iterdir()
    size = cached.stat().st_size
    cached.write_bytes(cached.read_bytes()[:kept_bytes])

    trained_model(FEW, embedder, tmp_path)

    assert cached.stat().st_size == size


def test_a_cache_that_cannot_be_written_does_not_stop_the_service(embedder, tmp_path):
    (tmp_path / "classifier").write_text("a file where the folder should be")

    scores = trained_model(FEW, embedder, tmp_path).skim(FEW[0].text)

    assert max(scores, key=scores.get) is FEW[0].label


async def test_a_shops_own_examples_teach_its_own_words(embedder, tmp_path):
    (tmp_path / "refund_request.txt").write_text("unwind my crate\nplease unwind the last crate\n")

    async def likeliest(examples):
        reader = MessageReader(trained_model(examples, embedder, tmp_path), embedder)
        scores = (await reader.read("can you unwind this crate")).scores
        return max(scores, key=scores.get)

    assert await likeliest(FEW) is not Label.REFUND_REQUEST
    assert await likeliest(FEW + read_examples(tmp_path)) is Label.REFUND_REQUEST


async def test_a_shop_can_add_a_topic(embedder, tmp_path):
    (tmp_path / "topic.bees.txt").write_text("my hive has swarmed\nwhen do I feed the bees\n")
    reader = MessageReader(
        trained_model(FEW + read_examples(tmp_path), embedder, tmp_path), embedder
    )

    topics = (await reader.read("the bees have left the hive")).traits["topic"]

    assert max(topics, key=topics.get) == "bees"


def test_a_copy_of_the_embedding_model_that_lacks_a_file_is_named(tmp_path):
    settings = EmbedderSettings(cache_dir=tmp_path, classifier_embedding_folder=tmp_path / "copy")

    with pytest.raises(ModelUnavailable, match=r"copy/model\.safetensors.*_EMBEDDING_FOLDER"):
        Embedder(settings)


def test_examples_are_read_as_an_editor_saves_them(tmp_path):
    text = "# a comment\r\n\r\n#1001 où ça?\r\n"
    (tmp_path / "order_status.french.txt").write_bytes(text.encode("utf-16"))

    assert read_examples(tmp_path) == [Example(Label.ORDER_STATUS, "#1001 où ça?")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("refunds.txt", b"money back", "'refunds' is not a label; use one of question, "),
        ("question.txt", b"\x89PNG\x00\xff\xfe\x01" * 9, r"question\.txt: .*save .* as UTF-8"),
        ("urgency.dire.txt", b"now!", r"name the file urgency.low\|normal\|high.txt"),
        ("question.csv", b"how much?", "holds no examples"),
    ],
)
def test_a_bad_folder_of_examples_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)

    with pytest.raises(BadExamples, match=cause):
        read_examples(tmp_path)


def test_the_service_names_the_setting_when_the_folder_is_missing(tmp_path):
    settings = {
        "COUNTERSIGN_NATS_PASSWORD": "unused",
        "COUNTERSIGN_CLASSIFIER_EXAMPLES": str(tmp_path / "gone"),
    }

    ended = subprocess.run(
        [sys.executable, "-m", "countersign_classifier"],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        timeout=60,
    )

    assert ended.returncode == 1
    assert f"COUNTERSIGN_CLASSIFIER_EXAMPLES: {tmp_path / 'gone'} is not a folder" in ended.stderr
    assert "Traceback" not in ended.stderr
