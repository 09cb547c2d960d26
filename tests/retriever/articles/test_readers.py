import json
import subprocess
import sys

import pytest

from countersign_retriever.articles.article import Article
from countersign_retriever.articles.readers.entries import Unreadable
from countersign_retriever.articles.readers.files import read_articles
from countersign_retriever.articles.readers.visibility import Reason
from tests.retriever.helpers import folder_of

CAFE = "---\nid: 007\ntitle: Café hours\nurl: https://shop.example/cafe\n---\nIt’s open – daily.\n"


def line(**fields):
    return json.dumps({"id": "a", "title": "A", "body": "Text."} | fields) + "\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_markdown_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    folder_of(tmp_path, {"cafe.md": CAFE.replace("\n", newline).encode(encoding)})

    assert read_articles(tmp_path / "cafe.md").articles == [
        Article(
            id="007",
            title="Café hours",
            url="https://shop.example/cafe",
            body="It’s open – daily.\n",
        )
    ]


def test_the_file_name_and_first_heading_stand_in_for_front_matter(tmp_path):
    folder_of(tmp_path, {"a.md": "# Our *story*\n\nText.", "gift-cards.MD": "## Buying\n\nText."})

    found = [(article.id, article.title) for article in read_articles(tmp_path).articles]

    assert found == [("a", "Our story"), ("gift-cards", "Gift cards")]


def test_a_folder_is_read_to_any_depth_without_its_hidden_files_and_drafts(tmp_path):
    files = {
        "orders/late/late.md": "Text.",
        "more.jsonl": line(id=12, views=3) + "\n" + line(id="soon", draft=True),
        "plans.md": "---\nDraft: Yes\n---\nSecret.",
        "logo.png": b"\x89PNG\0",
        "._late.md": b"\0\5",
        ".git/notes.md": "Text.",
    }
    (folder_of(tmp_path, files) / "orders/loop").symlink_to(tmp_path)

    found = read_articles(tmp_path)

    assert [article.id for article in found.articles] == ["12", "late"]
    assert found.skipped == {Reason.DRAFT: ["soon", "plans"]}
    assert found.other_files == [tmp_path / "logo.png"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"x.html": "One.", "x.md": "Two."}, r"x.md: the id 'x' is already used by .*x.html"),
        ({"a.jsonl": line() + line()}, r"line 2: the id 'a' is already used by .*line 1"),
        ({"a.jsonl": line() + '{"id": '}, "a.jsonl, line 2: not valid JSON"),
        ({"a.jsonl": "[1]"}, "line 1: each line must hold one whole"),
        ({"a.jsonl": "[" * 100_000}, "line 1: nested too deeply"),
        ({"a.jsonl": '{"id": "a", "body": "Text."}'}, "line 1: `title` is missing"),
        ({"a.jsonl": line(body=["Text."])}, "`body` must be text"),
        ({"a.jsonl": line(body="a\0b")}, "`body` contains a NUL"),
        ({"a.jsonl": line(body="\ud800")}, "line 1: `body` "),
        ({"a.jsonl": line(body="a" * 500_001)}, "`body` is over 500,000 characters"),
        ({"a.jsonl": line(url="javascript:alert(1)")}, "`url` must begin with https://"),
        ({"a.md": "---\nid: a\ntitle: Help: me\n---\nText."}, "a.md, line 3: .* needs quotes"),
        ({"a.md": "---\ndraft: true\nText."}, "a.md, line 1: the front matter is never closed"),
        ({"a.md": "+++\ndraft: true\n+++\nText."}, "a.md, line 1: .* not valid TOML"),
        ({"a.md": "---\ndraft: maybe\n---\nText."}, "`draft` must be true or false"),
        ({"a.md": "---\ndraft: true\ndraft: false\n---\nText."}, "line 3: `draft` is given twice"),
        ({"a.md": "Text.", "b.md": " \n"}, "b.md: `body` is empty"),
        ({"a.md": b"PK\3\4\0\0word/document.xml"}, "a.md: it is not a text file"),
        ({"a.html": " "}, "a.html: the file is empty"),
        ({"a.html": "<div>" * 2000 + "Text."}, "a.html: the HTML is nested too deeply"),
        ({"a.html": b"<meta charset=klingon>\xe9"}, "its charset 'klingon' is unknown"),
        ({"a.json": '{"articles": [{"id": 1,'}, "a.json, line 1: not valid JSON"),
        ({"a.json": line() + line()}, "give each page its own file"),
        ({"a.json": '{"articles": [7]}'}, "Zendesk article 1: must be an object"),
        ({"a.json": '{"articles": [{"id": 1}]}'}, "Zendesk article 1: `body` is missing"),
        ({"a.json": '{"data": [{"id": 1, "body": ""}]}'}, "`state` is missing"),
        ({"a.json": '{"payload": [{"id": 1, "content": "", "status": 1}]}'}, "must be 'published'"),
        ({"a.txt": "Text."}, "holds no articles"),
        ({}, "holds no articles"),
    ],
)
def test_a_bad_folder_is_refused_whole_with_its_place_and_cause(tmp_path, files, message):
    with pytest.raises(Unreadable, match=message):
        read_articles(folder_of(tmp_path, files))


def test_a_missing_path_and_an_unknown_format_are_named(tmp_path):
    with pytest.raises(Unreadable, match="nowhere: No such file"):
        read_articles(tmp_path / "nowhere")
    with pytest.raises(Unreadable, match=r"a\.pdf: not a folder, Markdown"):
        read_articles(folder_of(tmp_path, {"a.pdf": "Text."}) / "a.pdf")


def test_the_command_loads_no_model_or_database_library():
    script = "import sys, countersign_cli.commands.articles; print(*sys.modules)"

    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert "countersign_retriever.articles.readers.files" in loaded
    assert not {"numpy", "fastembed", "sqlalchemy", "fastapi"} & set(loaded)
