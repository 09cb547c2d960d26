import pytest

from countersign_retriever.articles.readers.files import read_articles
from countersign_retriever.articles.readers.visibility import Reason
from tests.retriever.helpers import folder_of


def ids(found):
    return [article.id for article in found.articles]


@pytest.mark.parametrize(
    ("top", "reason"),
    [
        ("---\nhidden: true\n---", Reason.HIDDEN),
        ("---\nunlisted: yes\n---", Reason.HIDDEN),
        ("---\nnoIndex: true\n---", Reason.HIDDEN),
        ("---\nrobots: noindex, nofollow\n---", Reason.HIDDEN),
        ("---\nsearch:\n  exclude: true\n---", Reason.HIDDEN),
        ("---\n_build: {render: never}\n---", Reason.HIDDEN),
        ("---\npublished: false\n---", Reason.DRAFT),
        ("---\nstatus: Draft\n---", Reason.DRAFT),
        ("---\npublishDate: 2999-01-01\n---", Reason.DRAFT),
        ("---\nvisibility: internal\n---", Reason.RESTRICTED),
        ("+++\ndraft = true\n+++", Reason.DRAFT),
        ("+++\nexpiryDate = 2001-01-01\n+++", Reason.ARCHIVED),
        ("+++\n[params]\nprivate = true\n+++", Reason.RESTRICTED),
        ('{\n"draft": true\n}', Reason.DRAFT),
    ],
)
def test_a_page_that_its_site_withholds_is_left_out(tmp_path, top, reason):
    found = read_articles(folder_of(tmp_path, {"staff.md": f"{top}\nThe till code is 12."}))

    assert (found.articles, found.skipped) == ([], {reason: ["staff"]})


@pytest.mark.parametrize(
    "top",
    [
        "---\ntitle: Hire\nhidden: false\nhide: [toc]\nrobots: index\ndate: 2020-01-01\n---",
        "---\ntitle: Hire\nrobots: index, max-image-preview:none\npassword: false\n---",
        '+++\ntitle = "Hire"\ndraft = false\nweight = 3\n+++',
    ],
)
def test_other_front_matter_leaves_a_page_public(tmp_path, top):
    [article] = read_articles(folder_of(tmp_path, {"a.mdx": f"{top}\nTwo oars."})).articles

    assert (article.title, article.body) == ("Hire", "Two oars.")


def test_pages_without_text_partials_and_what_a_hidden_section_holds_are_left_out(tmp_path):
    files = {
        "boats/_index.md": "---\ntitle: Boats\n---\n",
        "boats/canoes.md": "Text.",
        "boats/cards.mdx": "import Cards from '@theme/Cards';\n\n# All boats\n\n<Cards />",
        "boats/_banner.md": "Text.",
        "boats/thanks.html": '<meta name="robots" content="noindex"><p>Text.',
        "staff/README.md": "---\nhidden: true\n---\nText.",
        "staff/till/codes.md": "Text.",
        "next/index.md": "---\ncascade:\n  draft: true\n---\n",
        "next/prices.md": "Text.",
        "_drafts/sale.md": "Text.",
    }

    found = read_articles(folder_of(tmp_path, files))

    assert ids(found) == ["canoes"]
    assert found.skipped == {
        Reason.DRAFT: ["sale", "prices"],
        Reason.HIDDEN: ["_banner", "thanks", "README", "codes"],
        Reason.EMPTY: ["_index", "cards", "index"],
    }


def test_namesakes_are_told_apart_by_their_folders(tmp_path):
    files = dict.fromkeys(("index.md", "boat-hire/index.md", "a/b/index.md", "a/oars.md"), "Text.")

    found = read_articles(folder_of(tmp_path, files))

    assert ids(found) == ["a/b/index", "oars", "boat-hire/index", "index"]
    assert found.articles[2].title == "Boat hire"


def test_a_pages_own_fields_are_filled_in_and_other_gaps_are_named(tmp_path):
    files = {
        "a.md": "---\nfee: €5\n---\nIt costs {{ page.fee }}, not `{{ page.fee }}`.",
        "b.md": "Call {{ site.phone }}.",
    }

    found = read_articles(folder_of(tmp_path, files))

    assert found.articles[0].body == "It costs €5, not `{{ page.fee }}`."
    assert found.unfilled == ["b"]
