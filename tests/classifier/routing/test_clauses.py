"""What the real model makes of each clause."""

import tomllib
from pathlib import Path

import pytest

from countersign_classifier.routing.local_model.examples import shipped_examples
from countersign_classifier.routing.message_reader import MOST_EMBEDDED
from countersign_classifier.routing.normalizing import bare, neutral
from countersign_contracts.clauses import Act
from countersign_contracts.language import LANGUAGES


def held_out(language):
    path = Path(__file__).parent / "held_out_clauses" / f"{language}.toml"
    by_act = tomllib.loads(path.read_text(encoding="utf-8"))
    return {text: Act(act) for act, texts in by_act.items() for text in texts}


async def acts_of(reader, text, language="en"):
    clauses = [part.as_clause() for part in (await reader.read(text, language)).parts]
    return [max(clause.acts, key=clause.acts.get) for clause in clauses]


def test_no_held_out_clause_is_among_the_examples():
    learnt = {bare(neutral(example.text)) for example in shipped_examples()}
    texts = [text for language in LANGUAGES for text in held_out(language)]

    assert [text for text in texts if bare(neutral(text)) in learnt] == []


@pytest.mark.parametrize("language", LANGUAGES)
async def test_held_out_clauses_get_their_act(reader, language):
    expected = held_out(language)

    wrong = [t for t, act in expected.items() if act not in await acts_of(reader, t, language)]

    print(f"{language}: {len(expected) - len(wrong)} of {len(expected)} held-out clauses")
    assert len(wrong) <= len(expected) * (0.1 if language == "en" else 0.2), wrong


@pytest.mark.parametrize(
    ("text", "acts"),
    [
        ("Hello, please take back the jug, the tray and the rug.", "courtesy refund detail detail"),
        ("Make the clogs a size 5. Don't cancel a thing!", "swap keep"),
        ("It's far too wide so I'm sending it back, but not the belt", "remark refund keep"),
        ("Where is LM-4? And do you ship to Peru?", "order_status question"),
    ],
)
async def test_each_clause_has_its_own_act(reader, text, acts):
    assert await acts_of(reader, text) == acts.split()


@pytest.fixture
def embedded(embedder, monkeypatch):
    texts, embed = [], embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda batch: texts.extend(batch) or embed(batch))
    return texts


async def test_a_plain_status_question_is_not_embedded(reader, embedded):
    assert await acts_of(reader, "Where is my order LM-4?") == [Act.ORDER_STATUS]
    assert await acts_of(reader, "Hi, where is my order?") == [Act.COURTESY, Act.ORDER_STATUS]
    assert embedded == []


async def test_a_request_after_more_clauses_than_are_embedded_is_still_read(reader, embedded):
    story = " ".join(f"We walked {miles} miles." for miles in range(150))

    *_, last = await acts_of(reader, f"{story} Please cancel LM-4.")

    assert last is Act.REFUND
    assert len(embedded) < MOST_EMBEDDED + 10
