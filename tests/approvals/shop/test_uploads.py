import asyncio
import json

import pytest

from countersign_approvals.api.uploads import LIMIT
from countersign_contracts.topology import REFUNDS, RETRIEVER
from tests.refunds.orders.importing.order_files import SHOPIFY_PRODUCTS, SQUARESPACE
from tests.retriever.helpers import search
from tests.support import shop

AMBIGUOUS = (
    "id;customer_email;currency;status;placed_at;name;unit_price\r\n"
    "W-1;noor@example.com;EUR;pending;01/02/2027;Crème pot;9,50\r\n"
).encode("cp1252")


async def ids(harness, table, service=REFUNDS):
    return [row["id"] for row in await harness.sql(service, f"SELECT id FROM {table} ORDER BY id")]


async def test_an_export_is_stored_but_for_the_rows_that_its_report_names(harness, with_refunds):
    export = SQUARESPACE.replace("1,Gift Card,25.00", "1,Gift Card,lots")

    report = await with_refunds.api.post("/v1/uploads/orders?name=feb.csv", content=export)

    assert report.json()["summary"] == "Imported 1 orders; 1 new or changed."
    [left_out] = report.json()["warnings"]
    assert "Order 302" in left_out and "row 4" in left_out and "'lots'" in left_out
    assert await ids(harness, "orders") == ["301"]
    [entry] = await with_refunds.audited("orders")
    assert (entry["actor"], entry["action"]) == ("ana", "orders.imported")
    assert entry["details"] == {"file": "feb.csv", "counts": {"orders": 1, "changed": 1}}


async def test_an_ambiguous_file_needs_its_option_and_a_dry_run_stores_nothing(
    harness, with_refunds
):
    async def upload(**options):
        return await with_refunds.api.post("/v1/uploads/orders", params=options, content=AMBIGUOUS)

    refused = await upload()
    [row] = (await upload(date_order="dmy", time_zone="Asia/Tokyo", dry_run=True)).json()["sample"]
    wrong = [await upload(time_zone="Mars"), await upload(replace=True), await upload(currency="X")]

    assert refused.status_code == 422 and "--date-order" in refused.json()["detail"]
    assert (row["placed"], row["total"]) == ("2027-02-01T12:00:00+09:00", "€9.50")
    assert [answer.status_code for answer in wrong] == [422] * 3
    assert await ids(harness, "orders") == await with_refunds.audited("orders") == []


async def test_products_can_replace_the_catalog(harness, with_refunds):
    variants = [{"id": "v", "price": "1.00", "available": True}]
    old = {"id": "old", "name": "Old", "currency": "EUR", "variants": variants}
    await with_refunds.refunds.internal.post("/products", content=json.dumps(old))

    report = await with_refunds.api.post(
        "/v1/uploads/products?currency=eur&replace=true", content=SHOPIFY_PRODUCTS
    )

    stored = await ids(harness, "products")
    assert stored and "old" not in stored
    assert report.json()["counts"] == {
        "products": len(stored),
        "changed": len(stored),
        "dropped": 1,
    }
    [entry] = await with_refunds.audited("products")
    assert entry["details"]["options"] == {"currency": "EUR", "replace": True}


async def test_a_strangers_or_an_oversized_upload_is_refused_before_it_is_sent(
    harness, with_refunds
):
    url, token = with_refunds.api.base_url, with_refunds.api.headers["Authorization"]

    async def announce(length, *headers, sent=""):
        reader, writer = await asyncio.open_connection(url.host, url.port)
        head = ["POST /v1/uploads/orders HTTP/1.1", "Host: console", f"Content-Length: {length}"]
        writer.write("\r\n".join([*head, *headers, "", sent]).encode())
        if sent:
            writer.write_eof()
        status = await reader.readline()
        writer.close()
        return status.decode()

    assert " 401 " in await announce(LIMIT)
    assert " 413 " in await announce(LIMIT + 1, f"Authorization: {token}")
    assert " 200 " not in await announce(10_000, f"Authorization: {token}", sent=SQUARESPACE)
    # Uploads take turns, so this one ends after the one that was cut short would have.
    await with_refunds.api.post("/v1/uploads/orders?date_order=dmy", content=AMBIGUOUS)
    assert await ids(harness, "orders") == ["W-1"]


def files(named):
    return [("files", (name, text.encode())) for name, text in named.items()]


async def test_a_folder_of_articles_is_read_as_the_command_reads_it(harness, with_retriever):
    folder = {
        "help/cars/index.md": "Park behind the shop.",
        "help/bikes/index.html": "<h1>Bikes</h1><p>Use the rack.",
        "help/drafts/sale.md": "Half price in May.",
        "help/logo.png": "",
    }

    answer = await with_retriever.api.post("/v1/uploads/articles?replace=true", files=files(folder))

    assert answer.json()["summary"] == "Articles: 2 added, 0 updated, 0 unchanged, 2 removed."
    assert answer.json()["remarks"] == [
        "Drafts left out (1): sale",
        "Files of other formats left out (1): help/logo.png",
    ]
    assert await search(with_retriever.retriever, "bike rack") == ["bikes/index", "cars/index"]
    entry = (await with_retriever.audited("articles"))[-1]
    assert (entry["actor"], entry["details"]["file"]) == ("ana", "help/cars/index.md and 3 more")


async def test_one_bad_file_refuses_an_upload_of_articles(harness, with_retriever):
    api = with_retriever.api

    bad = await api.post("/v1/uploads/articles", files=files({"a.md": "Fine.", "b.jsonl": "{"}))
    bare = await api.post("/v1/uploads/articles", content="# Not a form")

    assert (bad.status_code, bare.status_code) == (422, 422)
    assert bad.json()["detail"].startswith("upload/b.jsonl, line 1: not valid JSON")
    assert await ids(harness, "articles", RETRIEVER) == ["delivery", "login"]


@pytest.mark.parametrize("demo", [True, False])
async def test_only_the_demo_warns_that_uploading_orders_ends_it(harness, demo):
    approvals = await shop.start_approvals(harness, demo=demo)
    added = await approvals.internal.post("/reviewers", json={"name": "ana", "role": "admin"})
    login = {"name": "ana", "password": added.json()["password"]}
    await approvals.public.post("/v1/session", json=login)

    page = await approvals.public.get("/console/admin/uploads")

    assert "Recent uploads" in page.text
    assert ("ends the demo" in page.text) is demo
