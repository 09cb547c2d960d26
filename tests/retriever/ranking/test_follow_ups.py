import random

import pytest

from countersign_retriever.ranking.follow_ups import FollowUps
from countersign_retriever.ranking.questions import questions_in
from countersign_runtime.models.embedding import Embedder, EmbeddingSettings


@pytest.fixture(scope="module")
def read():
    return FollowUps(Embedder(EmbeddingSettings())).read


@pytest.mark.parametrize(
    ("said", "spelt_out"),
    [
        (["Do you hire out kayaks?", "How much are they?"], "How much are hire out kayaks?"),
        (["Is there a sauna?", "Thanks!", "How much?"], "How much for sauna?"),
        (["Do you ship to Spain?", "and Italy?", "what about to Peru?"], "Do you ship to Peru?"),
        (["How much is a large pizza?", "and a small one?"], "How much is a small pizza?"),
        (["Is there a sauna?", "Is there a gym?", "Is it free?"], "Is gym free?"),
        (["Is there a sauna?", "Is it free?", "When is it open?"], "When is sauna open?"),
    ],
)
def test_a_follow_up_is_spelt_out(read, said, spelt_out):
    assert read(said[-1], said[:-1]).thread.question == spelt_out


@pytest.mark.parametrize(
    "question",
    [
        "And how do I reset my password?",
        "I bought a lamp. Is it guaranteed?",
        "Are you open this Sunday?",
    ],
)
def test_a_question_with_its_own_subject_follows_on_nothing(read, question):
    assert read(question, ["Is there a sauna?"]) is None


def test_any_run_of_words_can_be_read(read):
    pieces = "and|what about|it|to|How much|is|do|one|Peru|sauna|?|.|,|-|'s|ß|½|🙂|_|fee|e-mail|\\1"
    chance = random.Random(1)

    for _ in range(400):
        said = (chance.choices(pieces.split("|"), k=chance.randint(1, 5)) for _ in range(3))
        *earlier, last = (part for words in said for part in questions_in(" ".join(words)))
        follow_up = read(last, earlier)

        assert follow_up is None or follow_up.thread.subject in follow_up.thread.question
