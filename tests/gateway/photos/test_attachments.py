import os
from base64 import b64decode
from uuid import uuid4

from countersign_contracts.topology import GATEWAY
from countersign_gateway.photos import album
from tests.support.photos import from_a_phone, photo
from tests.support.shop import ADA, BEN, as_customer, bearer


async def start(chat, email=ADA):
    started = await chat.gateway.public.post("/v1/conversations", headers=as_customer(email))
    return started.json()["id"]


async def attach(chat, talk, content, email=ADA):
    path, files = f"/v1/conversations/{talk}/attachments", {"file": ("IMG_1.jpg", content)}
    return await chat.gateway.public.post(path, files=files, headers=as_customer(email))


async def for_staff(chat, path, id):
    asking = {"json": {"id": id}, "headers": bearer("approvals-token")}
    return (await chat.gateway.internal.post(path, **asking)).json()


async def test_a_photo_can_come_before_the_first_turn_which_counts_it(chat):
    talk = await start(chat)
    first, repeat = [(await attach(chat, talk, from_a_phone())).json() for _ in range(2)]

    await chat.exchange("It is broken", talk)

    turn = await chat.turn("It is broken")
    assert (turn.photos, turn.history, repeat) == (1, (), first)
    assert await chat.transcript(talk, "attachments") == [[first], [], []]
    assert (await for_staff(chat, "/transcript", talk))[0]["attachments"] == [first]
    listed = await chat.gateway.public.get("/v1/conversations", headers=as_customer())
    assert listed.json()["items"][0]["opening"] == "It is broken"


async def test_only_its_owner_and_staff_see_it(chat):
    talk, bens = await start(chat), await start(chat, BEN)
    id = (await attach(chat, talk, photo())).json()["id"]

    def get(conversation, headers):
        path = f"/v1/conversations/{conversation}/attachments/{id}"
        return chat.gateway.public.get(path, headers=headers)

    own = await get(talk, as_customer())
    others = [await get(talk, {}), *[await get(each, as_customer(BEN)) for each in (talk, bens)]]

    assert [
        own.headers[name] for name in ("Content-Type", "X-Content-Type-Options", "Cache-Control")
    ] == ["image/jpeg", "nosniff", "no-store"]
    assert [response.status_code for response in others] == [401, 404, 404]
    assert (await attach(chat, talk, photo(), BEN)).status_code == 404
    assert b64decode((await for_staff(chat, "/attachment", id))["base64"]) == own.content
    assert await for_staff(chat, "/attachment", str(uuid4())) is None


async def test_it_is_erased_with_the_conversation(harness, chat):
    await attach(chat, await start(chat), photo())
    bens = (await attach(chat, await start(chat, BEN), photo(), BEN)).json()["id"]

    (await chat.gateway.internal.post("/erase", json={"email": ADA})).raise_for_status()

    assert await harness.sql(GATEWAY, "SELECT id::text FROM attachments") == [{"id": bens}]


async def test_each_limit_is_named(chat, monkeypatch):
    monkeypatch.setattr(album, "PER_CONVERSATION", 2)
    monkeypatch.setattr(album, "PER_DAY", 3)
    first, second = await start(chat), await start(chat)
    largest = photo(color="black").ljust(album.PHOTO_BYTES)
    uploads = [
        (first, largest, 201, "id"),
        (first, largest + os.urandom(5000), 413, "15 MB"),
        (first, b"%PDF-1.7", 422, "not a JPEG"),
        (first, photo(color="red"), 201, "id"),
        (first, photo(color="green"), 409, "A conversation holds"),
        (second, photo(color="green"), 201, "id"),
        (second, photo(color="white"), 409, "24 hours"),
    ]
    for talk, content, status, words in uploads:
        response = await attach(chat, talk, content)

        assert (response.status_code, words in response.text) == (status, True), response.text
