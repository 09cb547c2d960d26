from countersign_contracts.refunds import PolicyPublished
from countersign_retriever.articles.article import POLICY_ARTICLE
from countersign_retriever.search.local_index import LocalIndex
from countersign_runtime.failures import NotYet
from tests.retriever.helpers import DELIVERY, LOGIN, search, send

WRAPPING = {"title": "Gift wrapping", "body": "We wrap presents for €3 each."}


async def read(api, id):
    return (await api.get("/v1/article", params={"id": id})).json()


async def edit(api, article, **changes):
    fields = {name: article[name] for name in ("title", "body", "url")} | changes
    body = fields | {"based_on": article["version"]}
    return await api.put("/v1/article", params={"id": article["id"]}, json=body)


async def delete(api, article):
    seen = {"based_on": article["version"]}
    return await api.post("/v1/article/delete", params={"id": article["id"]}, json=seen)


async def listed(api, **query):
    return [each["id"] for each in (await api.get("/v1/articles", params=query)).json()["items"]]


async def test_an_article_is_written_edited_deleted_and_restored_with_an_audit(with_retriever):
    api, retriever = with_retriever.api, with_retriever.retriever

    written = (await api.post("/v1/articles", json=WRAPPING)).json()["article"]
    id = written["id"]
    tried = (await api.post("/v1/articles/try", json={"text": "Do you wrap presents?"})).json()
    assert (tried["close_enough"], tried["passages"][0]["article_id"]) == (True, id)

    edited = (await edit(api, written, body="Wrapping is 100% free.")).json()["article"]
    assert await listed(api, q="FREE wrap") == await listed(api, q="%") == [id]

    deleted = (await delete(api, edited)).json()["article"]
    assert id not in await search(retriever, "wrapping")
    assert await listed(api, show="deleted") == [id]

    await edit(api, deleted)
    assert (await search(retriever, "wrapping"))[0] == id
    assert [(entry["actor"], entry["action"]) for entry in await with_retriever.audited(id)] == [
        ("ana", f"article.{change}") for change in ("written", "edited", "deleted", "restored")
    ]


async def test_an_article_saved_while_the_index_is_down_is_kept_audited_and_found_later(
    with_retriever, monkeypatch
):
    async def down(*_):
        raise NotYet("the index is down")

    with monkeypatch.context() as outage:
        outage.setattr(LocalIndex, "load", down)
        saved = (await with_retriever.api.post("/v1/articles", json=WRAPPING)).json()

    id = saved["article"]["id"]
    assert saved["searchable"] is False
    assert [entry["action"] for entry in await with_retriever.audited(id)] == ["article.written"]
    assert (await search(with_retriever.retriever, "wrapping"))[0] == id


async def test_a_change_from_an_old_version_is_refused(with_retriever):
    api = with_retriever.api
    opened = await read(api, "delivery")
    moved = (await edit(api, opened, url="/elsewhere")).json()["article"]

    stale = [await edit(api, opened, body="Mine."), await delete(api, opened)]
    await delete(api, moved)
    stale += [await delete(api, moved), await edit(api, moved, body="Mine.")]

    assert [answer.status_code for answer in stale] == [409] * 4
    assert (await read(api, "delivery"))["body"] == DELIVERY["body"]
    assert (await edit(api, opened | {"id": POLICY_ARTICLE, "version": ""})).status_code == 404


async def test_what_cannot_be_an_article_is_refused_with_its_cause(harness, with_retriever):
    api = with_retriever.api
    await harness.publish(PolicyPublished(title="Refunds", body="Within 30 days.", revision=1))
    await harness.settled()
    generated = await read(api, POLICY_ARTICLE)

    for fields, cause in (
        ({"title": " "}, "title: is empty"),
        ({"body": "## Only a heading"}, "needs text"),
        ({"body": "x" * 500_001}, "500000"),
        ({"body": "<div>" * 2000}, "nested too deeply"),
        ({"url": "mailto:us@shop.example"}, "url: must begin with https://"),
        ({"id": "mine"}, "id: Extra"),
    ):
        refused = await api.post("/v1/articles", json=WRAPPING | fields)
        assert refused.status_code == 422 and cause in refused.json()["detail"]
    for refused in (await edit(api, generated, body="Any time."), await delete(api, generated)):
        assert refused.status_code == 422 and "from the policy" in refused.json()["detail"]
    assert await listed(api) == ["delivery", POLICY_ARTICLE, "login"]


async def test_an_import_undoes_no_work_in_the_console_unless_it_is_told_to(with_retriever):
    api, retriever = with_retriever.api, with_retriever.retriever
    own = (await api.post("/v1/articles", json=WRAPPING)).json()["article"]["id"]
    await edit(api, await read(api, "delivery"), body="We deliver to Malta.")
    await delete(api, await read(api, "login"))

    gentle = await send(retriever, DELIVERY, LOGIN, replace=True)
    assert (gentle["kept"], gentle["still_deleted"]) == (["delivery", own], ["login"])
    assert await listed(api, q="Malta") == ["delivery"]
    assert await listed(api) == ["delivery", own]

    forced = await send(retriever, DELIVERY, LOGIN, replace=True, overwrite=True)
    assert (forced["overwritten"], forced["taken_down"]) == (["delivery"], [own])
    assert await listed(api) == ["delivery", "login"]
    assert (await listed(api, show="edited"), await listed(api, show="deleted")) == ([], [own])
    options = (await with_retriever.audited("articles"))[-1]["details"]["options"]
    assert options == {"replace": True, "overwrite": True}


async def test_an_edited_article_that_its_source_withdraws_is_set_aside_whole(with_retriever):
    api, retriever = with_retriever.api, with_retriever.retriever
    await edit(api, await read(api, "delivery"), body="We deliver to Malta.")

    withdrawn = await send(retriever, LOGIN, drafts=["delivery"])
    await send(retriever, DELIVERY)

    assert withdrawn["taken_down"] == ["delivery"]
    assert await search(retriever, "Malta") == ["login"]
    aside = await read(api, "delivery")
    assert aside["body"] == "We deliver to Malta."

    assert (await delete(api, aside)).json()["article"] is None
    assert (await send(retriever, DELIVERY))["added"] == 1


async def test_an_edited_article_is_the_imports_again_once_its_source_agrees(with_retriever):
    api, retriever = with_retriever.api, with_retriever.retriever
    await edit(api, await read(api, "login"), body="Ask us.")

    await send(retriever, LOGIN | {"body": "Ask us."})
    later = await send(retriever, LOGIN)

    assert later == {"added": 0, "updated": 1, "unchanged": 0, "removed": 0}
