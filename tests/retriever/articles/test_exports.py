import json

import pytest

from countersign_retriever.articles.article import Article
from countersign_retriever.articles.readers.entries import Unreadable
from countersign_retriever.articles.readers.files import read_articles
from countersign_retriever.articles.readers.visibility import Reason

HTML, MARKDOWN = "<h2>Oars</h2><p>Two each.</p>", "## Oars\n\nTwo each."
URL = "https://oars.example/hire"


def zendesk(number, **fields):
    links = {"url": "https://oars.example/api/1.json", "html_url": URL}
    return {"id": number, "title": "Hire", "body": HTML, "user_segment_id": None} | links | fields


def intercom(number, **fields):
    article = {"id": str(number), "title": "Hire", "body": HTML, "url": URL}
    return article | {"state": "published"} | fields


def chatwoot(number, **fields):
    return {"id": number, "title": "Hire", "content": MARKDOWN, "status": "published"} | fields


def read(folder, *pages):
    for number, page in enumerate(pages):
        (folder / f"page{number}.json").write_text(json.dumps(page))
    return read_articles(folder)


def test_zendesks_drafts_and_restricted_articles_are_skipped(tmp_path):
    restricted = [zendesk(3, user_segment_id=9), zendesk(4, user_segment_ids=[9])]

    found = read(tmp_path, {"articles": [zendesk(1), zendesk(2, draft=True), *restricted]})

    assert found.articles == [Article(id="1", title="Hire", body=MARKDOWN, url=URL)]
    assert found.skipped == {Reason.DRAFT: ["2"], Reason.RESTRICTED: ["3", "4"]}


def test_intercoms_drafts_and_empty_articles_are_skipped(tmp_path):
    empty = [intercom(3, body=None), intercom(4, body="<p>&nbsp;<img src=a.png></p>")]

    found = read(tmp_path, {"data": [intercom(1), intercom(2, state="draft"), *empty]})

    assert found.articles == [Article(id="1", title="Hire", body=MARKDOWN, url=URL)]
    assert found.skipped == {Reason.DRAFT: ["2"], Reason.EMPTY: ["3", "4"]}


def test_chatwoots_drafts_and_archived_articles_are_skipped(tmp_path):
    hidden = [chatwoot(2, status="draft"), chatwoot(3, status="archived")]

    found = read(tmp_path, {"payload": [chatwoot(1), *hidden]})

    assert found.articles == [Article(id="1", title="Hire", body=MARKDOWN)]
    assert found.skipped == {Reason.DRAFT: ["2"], Reason.ARCHIVED: ["3"]}


@pytest.mark.parametrize(
    "page",
    [
        lambda n: {"articles": [zendesk(n)], "meta": {"has_more": n == 1}},
        lambda n: {"articles": [zendesk(n)], "next_page": URL if n == 1 else None},
        lambda n: {"data": [intercom(n)], "pages": {"page": n, "total_pages": 2}},
        lambda n: {"data": [intercom(n)], "total_count": 2},
        lambda n: {"payload": [chatwoot(n)], "meta": {"articles_count": 2}},
    ],
)
def test_an_export_is_whole_only_with_all_its_pages(tmp_path, page):
    part, whole = read(tmp_path, page(1)), read(tmp_path, page(1), page(2))

    assert len(part.missing_pages) == 1
    assert (len(whole.articles), whole.missing_pages) == (2, [])


def test_other_json_is_left_out_of_a_folder_and_refused_alone(tmp_path):
    found = read(tmp_path, {"theme": "dark"}, {"articles": [zendesk(1)]})

    assert found.other_files == [tmp_path / "page0.json"]
    with pytest.raises(Unreadable, match="not an export of Zendesk, Intercom or Chatwoot"):
        read_articles(tmp_path / "page0.json")
