import asyncio
import json

import pytest
from click.testing import CliRunner

from countersign_cli.client import Stack
from countersign_cli.main import main
from countersign_contracts.topology import RETRIEVER
from tests.retriever.helpers import DELIVERY, search, start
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
