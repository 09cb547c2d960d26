"""What either index must find. `test_imports.py` runs on both as well."""

import pytest

from countersign_retriever.articles.article import Article
from countersign_retriever.search.help_center import HelpCenter
from countersign_retriever.search.vectors import embed_article
from countersign_runtime.models.embedding import Embedder, EmbeddingSettings
from tests.retriever.helpers import DELIVERY, LOGIN, search


async def test_an_empty_help_center_finds_nothing(start):
    assert await search(await start(), "Do you deliver?") == []


async def test_meaning_finds_an_article_that_shares_no_word_with_the_question(start):
    assert await search(await start(DELIVERY, LOGIN), "locked out of my account") == [
        "login",
        "delivery",
    ]


async def test_a_keyword_tells_apart_articles_that_mean_the_same(start):
    codes = ["QX4417", "QX4471", "QX7144", "QX1447", "QX4147"]
    faults = [{"id": c, "title": "Pump fault", "body": f"Restart it on {c}."} for c in codes]
    retriever = await start(*faults, LOGIN)

    assert [(await search(retriever, f"pump shows {code}"))[0] for code in codes] == codes


async def test_a_long_article_does_not_crowd_out_its_rivals(start):
    body = "".join(f"## Courier zone {n}\n\nThe courier comes at {n}.\n\n" for n in range(120))
    retriever = await start({"id": "zones", "title": "Courier zones", "body": body}, LOGIN)

    assert await search(retriever, "courier zone") == ["zones", "login"]


async def test_a_hit_has_its_cosine_and_two_neighbours_on_each_side(start, monkeypatch):
    subjects = ["Oars", "Maps", "Dogs", "Parking", "Picnics", "Weather", "Lockers"]
    body = "".join(f"## {subject}\n\nAsk about {subject}.\n\n" for subject in subjects)
    hire = {"id": "hire", "title": "Hire", "body": body}
    found, real_search = [], HelpCenter.search

    async def recording(*args):
        found.extend(hits := await real_search(*args))
        return hits

    monkeypatch.setattr(HelpCenter, "search", recording)
    await search(await start(hire, LOGIN), "parking")

    embedder = Embedder(EmbeddingSettings())
    cosine = embed_article(embedder, Article(**hire))[1][3] @ embedder.embed(["parking"])[0]
    around = [passage.citation.section for passage in found[0].neighbours]
    assert found[0].passage.citation.section == "Parking"
    assert found[0].similarity == pytest.approx(cosine, abs=1e-5)
    assert around == ["Maps", "Dogs", "Picnics", "Weather"]
