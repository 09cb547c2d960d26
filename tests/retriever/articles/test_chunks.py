import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from countersign_retriever.articles.article import Article
from countersign_retriever.articles.chunks import CHUNK_CHARACTERS, EXCERPT_CHARACTERS, cut
from countersign_retriever.articles.markup.sections import split_sections

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def chunks_of(body):
    return cut(Article(id="a", title="Guide", body=body))


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("**Bold**, `code` &amp;\nwrapped\\*", "Bold, code & wrapped*"),
        ("* one\n  * inner\n* two", "- one\n  - inner\n- two"),
        ("3) three\n3) four", "3. three\n4. four"),
        ("[Form](https://a.example/f) or [here](#top)", "Form (https://a.example/f) or here"),
        ("<https://a.example> <me@a.example>", "https://a.example me@a.example"),
        ("| Plan | Price |\n|--|--|\n| Basic | $5 |", "- Plan: Basic; Price: $5"),
        ("```sh\n# no heading\n```", "# no heading"),
        ("> Note<br>this ![logo](l.png)", "Note\nthis"),
        ("~~Closed on Sundays.~~ Open daily.", "Open daily."),
        ("<!-- staff only -->\n<div>Shown<script>hide()</script></div>", "Shown"),
        (
            "Open <install folder>/bin and press <kbd>Q</kbd>",
            "Open <install folder>/bin and press Q",
        ),
    ],
)
def test_markdown_becomes_text_that_reads_well_in_a_chat(markdown, text):
    assert [section.text for section in split_sections(markdown)] == [text]


def test_each_chunk_knows_the_headings_above_it():
    body = "# Guide\n\nIntro.\n\n## Post\n\n### Abroad\n\nSlow.\n\nPay\n---\n\nCards."

    assert [(chunk.headings, chunk.text) for chunk in chunks_of(body)] == [
        ((), "Intro."),
        (("Post", "Abroad"), "Slow."),
        (("Pay",), "Cards."),
    ]


def test_a_list_of_steps_is_searched_in_parts_but_sent_whole():
    steps = "\n".join(f"{n}. Turn the dial to mark {n} and wait for a click." for n in range(1, 31))

    chunks = chunks_of(steps)

    assert [chunk.text[:3] for chunk in chunks] == ["1. ", "16."]
    assert {chunk.excerpt for chunk in chunks} == {steps}


def test_an_excerpt_of_a_long_section_shows_where_it_was_cut():
    first, *_, last = chunks_of("A sentence of filler. " * 300)

    assert first.excerpt.startswith("A sentence") and first.excerpt.endswith("filler. …")
    assert last.excerpt.startswith("… A sentence") and last.excerpt.endswith("filler.")


_MARKS = [*"\n\t *_`[]()<>|#-&\\", "\n\n", "\n## ", "\n- ", "\n1. ", "\n> ", "<!--", "<![", "```"]
_PROSE = ["word ", "A full sentence. " * 30, "x" * 900, "日本語" * 100]


@seeded
@given(st.lists(st.sampled_from(_MARKS + _PROSE), max_size=60).map("".join).filter(str.strip))
def test_chunks_are_short_and_lose_and_repeat_nothing(body):
    chunks = chunks_of(body)

    whole = "".join(section.text for section in split_sections(body))
    assert "".join("".join(chunk.text for chunk in chunks).split()) == "".join(whole.split())
    for chunk in chunks:
        assert len(chunk.text) <= CHUNK_CHARACTERS
        assert chunk.text in chunk.excerpt
        assert len(chunk.excerpt) <= EXCERPT_CHARACTERS + len("…  …")


@pytest.mark.parametrize("depth", [700, 1200, 5000])
def test_absurdly_nested_emphasis_keeps_its_text(depth):
    assert any("core" in chunk.text for chunk in chunks_of("*" * depth + "core" + "*" * depth))
