import json

import pytest

from countersign_retriever.articles.markup.sections import split_sections
from countersign_retriever.articles.readers.files import read_articles
from countersign_retriever.articles.readers.visibility import Reason

PAGE = """<html><head><title>Hire | Oar House</title><style>p { color: red }</style>
<link rel="canonical" href="https://oars.example/hire"></head>
<body><header>Oar House</header><nav><a href="/">Home</a></nav>
<h1>Boat hire</h1><script>track()</script><!-- ask Sam -->
<h2>Deposit</h2><p><b>Note:</b>it is <del>€30</del>€20,
paid <a href="https://oars.example/pay">online</a>.
<p hidden>Staff code 12.<p style="DISPLAY: none">Old terms.
<details><summary>Can dogs come?</summary>Yes, on a lead.</details>
<footer>All rights reserved</footer></body></html>"""


def read(tmp_path, content, name="hire.html"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    [article] = read_articles(tmp_path).articles
    return article


def sections(article):
    return [(section.headings[-1:], section.text) for section in split_sections(article.body)]


def test_a_page_becomes_its_sections_without_the_site_around_it(tmp_path):
    article = read(tmp_path, PAGE)

    assert (article.id, article.title) == ("hire", "Boat hire")
    assert article.url == "https://oars.example/hire"
    assert sections(article) == [
        (("Deposit",), "Note:it is €20, paid online (https://oars.example/pay)."),
        (("Can dogs come?",), "Yes, on a lead."),
    ]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<ol start=3><li>Row<ul><li>gently</ul><li>Moor</ol>", "3. Row\n   - gently\n4. Moor"),
        (
            "<table><tr><th>Boat<th>Day<th>Price<tr><td rowspan=2>Canoe<td>Mon<td>€5"
            "<tr><td>Sun<td>€8</table>",
            "- Boat: Canoe; Day: Mon; Price: €5\n- Boat: Canoe; Day: Sun; Price: €8",
        ),
        ("<table><tr><td>Canoe<td>€5<tr><td>Punt<td>€9</table>", "- Canoe; €5\n- Punt; €9"),
        ("<table><tr><td><p>One.<p>Two.</table>", "One.\n\nTwo."),
        ("<p># 2 * 3 * 4 &lt;b&gt; a_b_c<br>Next", "# 2 * 3 * 4 <b> a_b_c\nNext"),
        ("<div>Menu</div><main><p>Text.<aside>Mind the weir.</aside>", "Text.\n\nMind the weir."),
    ],
)
def test_lists_tables_and_symbols_stay_readable(tmp_path, html, text):
    assert sections(read(tmp_path, html)) == [((), text)]


@pytest.mark.parametrize("saved_as", ["windows-1251", "utf-8", "utf-16"])
def test_the_declared_charset_is_used_unless_the_page_was_saved_as_unicode(tmp_path, saved_as):
    page = '<meta charset="windows-1251"><p>Човни'.encode(saved_as)

    assert read(tmp_path, page).body == "Човни"


def test_front_matter_counts_and_a_page_without_text_is_named(tmp_path):
    (tmp_path / "moved.htm").write_text("<h1>Moved</h1><script>go()</script>")

    article = read(tmp_path, "---\nid: boats\n---\n<title>Our boats</title><p>Text.")

    assert (article.id, article.title) == ("boats", "Our boats")
    assert read_articles(tmp_path).skipped == {Reason.EMPTY: ["moved"]}


@pytest.mark.parametrize(
    "body", ["<h2>Oars</h2><p>Two each.</p><p hidden>No.</p>", "<div></div>\n\n## Oars\nTwo each."]
)
def test_a_body_in_json_lines_may_be_html_or_markdown_with_tags(tmp_path, body):
    article = read(tmp_path, json.dumps({"id": "a", "title": "A", "body": body}), "a.jsonl")

    assert sections(article) == [(("Oars",), "Two each.")]
