import asyncio
import json

import pytest
from click.testing import CliRunner

from countersign_cli.client import Stack
from countersign_cli.main import main
from countersign_contracts.topology import RETRIEVER
from countersign_retriever.articles.markup.sections import Section
from tests.retriever.helpers import DELIVERY, ask, folder_of, search, start
from tests.support.harness import TOKENS


@pytest.fixture
async def retriever(harness, monkeypatch):
    running = await start(harness, DELIVERY)
    url = str(running.internal.base_url).rstrip("/")
    stack = Stack("", "", {RETRIEVER: url}, {RETRIEVER: TOKENS["operator"]})
    monkeypatch.setattr(Stack, "current", lambda: stack)
    return running


async def articles(*arguments, stdin=None):
    return await asyncio.to_thread(
        CliRunner().invoke, main, ["articles", *map(str, arguments)], input=stdin
    )


async def test_imported_files_are_searchable_when_the_command_returns(retriever, tmp_path):
    (tmp_path / "parking.md").write_text("# Parking\n\nLeave your car behind the shop.")
    (tmp_path / "sale.md").write_text("---\ndraft: true\n---\nHalf price in May.")

    imported = await articles("import", tmp_path)
    lines = '{"text": "Where do I park?"}\n{"text": "Is there a courier?"}\n'
    found = await articles("search", "--json", stdin=lines)

    assert imported.stdout == "Articles: 1 added, 0 updated, 0 unchanged, 0 removed.\n"
    assert "Drafts left out (1): sale" in imported.stderr
    assert [json.loads(line)["articles"] for line in found.stdout.splitlines()] == [
        ["parking", "delivery"],
        ["delivery", "parking"],
    ]


async def test_replacing_with_nothing_or_with_a_bad_file_changes_nothing(retriever, tmp_path):
    empty = await articles("import", tmp_path, "--replace")
    (tmp_path / "good.md").write_text("Fine.")
    (tmp_path / "worse.jsonl").write_text("{")
    bad = await articles("import", tmp_path, "--replace")

    assert (empty.exit_code, bad.exit_code) == (1, 1)
    assert "holds no articles" in empty.stderr
    assert "worse.jsonl, line 1: not valid JSON" in bad.stderr
    assert await search(retriever, "anything") == ["delivery"]


async def test_part_of_an_export_is_imported_with_a_warning_but_cannot_replace(retriever, tmp_path):
    page = {"articles": [{"id": 7, "title": "Parking", "body": "<p>Behind the shop."}], "count": 2}
    (tmp_path / "page.json").write_text(json.dumps(page))

    refused = await articles("import", tmp_path, "--replace")
    before = await search(retriever, "parking")
    merged = await articles("import", tmp_path)

    assert (refused.exit_code, before) == (1, ["delivery"])
    assert "has 1 of its 2 articles, and --replace would remove the rest" in refused.stderr
    assert "Warning: The Zendesk export" in merged.stderr
    assert await search(retriever, "parking") == ["7", "delivery"]


async def test_an_export_of_skipped_articles_takes_down_only_those(retriever, tmp_path):
    page = {"data": [{"id": "delivery", "title": "Delivery", "body": "", "state": "published"}]}
    (tmp_path / "page.json").write_text(json.dumps(page))

    refused = await articles("import", tmp_path, "--replace")
    merged = await articles("import", tmp_path)

    assert "no public article with text" in refused.stderr
    assert "Articles without text left out (1): delivery" in merged.stderr
    assert merged.stdout == "Articles: 0 added, 0 updated, 0 unchanged, 1 removed.\n"


async def test_a_page_leaves_no_old_copy_when_a_namesake_comes_or_goes(retriever, tmp_path):
    await articles("import", folder_of(tmp_path, {"cars/index.md": "Park behind the shop."}))
    await articles("import", folder_of(tmp_path, {"bikes/index.md": "Use the rack."}))
    both = await search(retriever, "anything")
    (tmp_path / "bikes/index.md").unlink()
    await articles("import", folder_of(tmp_path, {"cars/index.md": "---\nhidden: true\n---\nNo."}))

    assert set(both) == {"delivery", "cars/index", "bikes/index"}
    assert set(await search(retriever, "anything")) == {"delivery", "bikes/index"}


async def test_an_edit_in_the_console_is_kept_and_named_until_it_is_overwritten(
    harness, retriever, tmp_path
):
    await harness.sql(RETRIEVER, "UPDATE articles SET edited_by = 'ana'")
    (tmp_path / "delivery.md").write_text("We no longer deliver.")

    kept = await articles("import", tmp_path)
    forced = await articles("import", tmp_path, "--overwrite", "--json")

    assert "--overwrite lets the import win (1): delivery" in kept.stderr
    assert kept.stdout == "Articles: 0 added, 0 updated, 0 unchanged, 0 removed.\n"
    assert json.loads(forced.stdout)["overwritten"] == ["delivery"]


async def test_articles_that_an_earlier_version_cut_are_cut_again(harness, monkeypatch):
    article = DELIVERY | {"body": "## Courier\n\nCourier delivery costs <del>€6</del> €9."}
    with monkeypatch.context() as earlier:
        earlier.setattr("countersign_retriever.search.vectors.VERSION", 1)
        earlier.setattr(
            "countersign_retriever.articles.chunks.split_sections", lambda t: [Section((), t)]
        )
        await (await start(harness, article)).stop()
    await start(harness)

    reply = await ask(harness, "How much does courier delivery cost?")

    assert reply.text == "Courier delivery costs €9."
