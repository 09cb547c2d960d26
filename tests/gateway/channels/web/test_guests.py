import asyncio
import re

import pytest

from countersign_contracts.base import now
from countersign_contracts.conversation import Handoff, Outcome, Reply, Step, Usage
from countersign_contracts.dispatch import MessageReceived
from countersign_contracts.team import HandoffRequested, PersonReplied
from countersign_contracts.topology import GATEWAY
from countersign_gateway.channels.web.guests import limits, networks
from tests.support import eventually, shop
from tests.support.mail import smtp_server
from tests.support.shop import ADA, BEN, bearer

NOTED = Reply(outcome=Outcome.SMALLTALK, text="Noted.")
OFFER = Reply(outcome=Outcome.NEEDS_SIGN_IN, text="Who are you?")
TO_A_PERSON = Reply.handing_off("One moment.", Handoff(reason="asked_for_person"))
STRANGER = "stranger@example.com"


class Guest:
    def __init__(self, harness, gateway, inbox, network):
        self.harness, self.gateway, self.inbox = harness, gateway, inbox
        self.headers, self.conversation = {"X-Forwarded-For": network}, None

    async def post(self, path, **body):
        return await self.gateway.public.post(f"/v1/{path}", json=body, headers=self.headers)

    async def get(self, path):
        return await self.gateway.public.get(f"/v1/{path}", headers=self.headers)

    async def send(self, text):
        self.headers["Prefer"] = "respond-async"
        return await self.post("chat", message=text, conversation_id=self.conversation)

    async def say(self, text, reply=NOTED, *steps):
        ids = (await self.send(text)).raise_for_status().json()
        self.conversation = ids["conversation_id"]

        async def dispatched():
            events = await self.harness.events(MessageReceived)
            return [event.turn for event in events if str(event.turn.id) == ids["turn_id"]]

        async def answered():
            return (await self.transcript())[-1] == reply.text

        [turn] = await eventually(dispatched)
        await self.harness.publish(turn.answered(reply, *steps))
        await eventually(answered)
        return turn

    async def transcript(self):
        messages = (await self.get(f"conversations/{self.conversation}")).json()["messages"]
        return [message["text"] for message in messages]

    async def code(self, email=ADA):
        earlier = sum(mail.recipients == [email] for mail in self.inbox.mails)
        assert (await self.post("guests/codes", email=email)).status_code == 202
        mail = await self.inbox.mail_to(email, earlier + 1)
        return re.search(r"\d{6}", mail.get_content())[0]

    async def verify(self, code, email=ADA):
        return await self.post("guests/verify", email=email, code=code)


@pytest.fixture(autouse=True)
def no_midnight(monkeypatch):
    """A network's counts start again with the date."""
    began = now()
    monkeypatch.setattr(networks, "now", lambda: began)


@pytest.fixture
async def inbox():
    async with smtp_server() as inbox:
        yield inbox


@pytest.fixture
def open_shop(harness, inbox):
    async def start(**settings):
        refunds = await shop.start_refunds(harness, shop.booking())
        settings = {"guests": True} | inbox.settings | settings
        gateway = await shop.start_gateway(harness, refunds, **settings)

        async def arrive(network="192.0.2.1"):
            guest = Guest(harness, gateway, inbox, network)
            guest.headers |= bearer((await guest.post("guests")).raise_for_status().json()["token"])
            return guest

        return arrive

    return start


@pytest.fixture
async def arrive(open_shop):
    return await open_shop()


def other_than(code):
    return f"{(int(code) + 1) % 10**6:06}"


async def test_there_are_no_guests_unless_the_shop_wants_them(chat):
    assert (await chat.gateway.public.post("/v1/guests")).status_code == 404


async def test_a_code_turns_a_guest_into_the_customer_and_brings_the_answer(harness, arrive):
    guest, onlooker = await arrive(), await arrive()
    asked = await guest.say("Where is BK-7?", OFFER)
    await guest.say("Are you open on Sundays?")
    talk = f"conversations/{guest.conversation}"
    assert asked.offers_code and asked.customer.is_guest
    assert (await onlooker.get(talk)).status_code == 404
    assert (await guest.get("orders")).json()["items"] == []
    code = await guest.code()
    stored = [await harness.sql(GATEWAY, f"TABLE {name}") for name in ("guest_codes", "deliveries")]
    assert not re.search(rf"\b{code}\b", str(stored[0][0]["digest"]) + str(stored[1]))
    assert (await onlooker.verify(code)).status_code == 401
    assert (await guest.verify(code, BEN)).status_code == 401

    client = guest.gateway.public
    async with client.stream("GET", f"/v1/{talk}/events", headers=guest.headers) as stream:
        typed = f" {code[:3]} {code[3:]}"
        tries = await asyncio.gather(*(guest.verify(typed, " Ada@Example.com") for _ in range(3)))
        assert "confirmed" not in (await stream.aread()).decode()

    assert sorted(each.status_code for each in tries) == [200, 401, 401]
    assert (await guest.get(talk)).status_code == 404
    guest.headers |= bearer(next(each for each in tries if each.is_success).json()["token"])
    assert (await guest.transcript())[-1] == "I have confirmed my email address."
    assert [order["id"] for order in (await guest.get("orders")).json()["items"]] == ["BK-7"]

    async def asked_as_ada():
        turns = [event.turn for event in await harness.events(MessageReceived)]
        return [(turn.text, turn.offers_code) for turn in turns if turn.customer.email == ADA]

    assert await eventually(asked_as_ada) == [("Where is BK-7?", False)]


async def test_an_address_without_orders_looks_the_same_and_gets_no_mail(harness, arrive, inbox):
    async def attempt(email, network):
        guest, seen = await arrive(network), []
        for _ in range(6):
            asked = await guest.post("guests/codes", email=email)
            seen.append((asked.status_code, bool(asked.json()["wait_seconds"])))
            for _ in range(3):
                seen.append((await guest.verify("wrong", email)).status_code)
        return seen

    known, unknown = await attempt(ADA, "192.0.2.1"), await attempt(STRANGER, "192.0.2.2")

    assert known == unknown
    assert {(202, False), (202, True), 401, 429} == set(known)

    async def all_are_dealt_with():
        return not await harness.sql(GATEWAY, "TABLE deliveries")

    await eventually(all_are_dealt_with)
    assert {mail["To"] for mail in inbox.mails} == {ADA}


async def test_asking_for_a_code_does_not_wait_to_learn_whether_there_are_orders(harness, inbox):
    without_refunds = await shop.start_gateway(harness, guests=True, **inbox.settings)
    guest = Guest(harness, without_refunds, inbox, "192.0.2.1")
    guest.headers |= bearer((await guest.post("guests")).json()["token"])

    assert (await guest.post("guests/codes", email=ADA)).status_code == 202
    assert (await guest.post("guests/codes", email=f"{ADA},{BEN}")).status_code == 422


async def test_a_code_ends_with_time_a_newer_one_or_guessing(harness, arrive):
    guest = await arrive()
    lapsed = await guest.code()
    await harness.sql(GATEWAY, "UPDATE guest_codes SET expires_at = now()")
    assert (await guest.verify(lapsed)).status_code == 401

    replaced, guessed = await guest.code(), await guest.code()
    assert replaced == guessed or (await guest.verify(replaced)).status_code == 401
    for _ in range(limits.GUESSES_OF_CODE):
        await guest.verify(other_than(guessed))
    assert (await guest.verify(guessed)).status_code == 401

    elsewhere = await arrive("192.0.2.2")
    last = await elsewhere.code()
    for _ in range(limits.GUESSES_OF_ADDRESS.most - limits.GUESSES_OF_CODE):
        await elsewhere.verify(other_than(last))
    assert (await elsewhere.verify(await elsewhere.code())).status_code == 429


async def test_new_tokens_and_addresses_in_one_network_share_its_limits(harness, open_shop):
    arrive = await open_shop(guest_messages_per_hour=1)
    for first, same, other in (
        ("2001:db8:0:1::1", "2001:db8:0:2::9", "2001:db8:0:100::1"),
        ("192.0.2.1", "203.0.113.9, ::ffff:192.0.2.1", "192.0.2.2"),
    ):
        sent = [await (await arrive(network)).send("Hello") for network in (first, same, other)]
        assert [each.status_code for each in sent] == [202, 429, 202]

    guest = await arrive()
    await guest.post("guests/codes", email=STRANGER)
    await harness.sql(GATEWAY, "UPDATE quota_counts SET used = 1000")
    assert (await guest.post("guests")).status_code == 429
    assert (await guest.post("guests/codes", email=ADA)).json()["wait_seconds"] > 0

    await harness.sql(GATEWAY, "UPDATE quota_counts SET ends_at = now()")
    assert (await guest.send("Hello")).status_code == 202


async def test_a_network_holds_only_so_many_streams_open(arrive, monkeypatch):
    monkeypatch.setattr("countersign_gateway.channels.web.access.OPEN_STREAMS", 1)
    guest = await arrive()
    events = f"/v1/conversations/{(await guest.post('conversations')).json()['id']}/events"

    async def opens():
        async with guest.gateway.public.stream("GET", events, headers=guest.headers) as stream:
            return stream.is_success

    async with guest.gateway.public.stream("GET", events, headers=guest.headers):
        assert not await opens()
    await eventually(opens)


async def test_guests_model_tokens_are_limited_by_network_and_in_all(open_shop):
    arrive = await open_shop(tokens_per_turn=100, guest_tokens_per_day=120, tokens_per_day=300)

    async def allowance(network, spending):
        step = Step(
            service="retriever", name="answer", latency_ms=1, usage=Usage(input_tokens=spending)
        )
        return (await (await arrive(network)).say("Hello", NOTED, step)).token_allowance

    assert await allowance("192.0.2.1", spending=70) == 100
    assert await allowance("192.0.2.1", spending=50) == 50
    assert await allowance("192.0.2.1", spending=0) == 0
    assert await allowance("192.0.2.2", spending=0) == 30


async def test_an_address_left_for_a_reply_is_shown_as_unverified_and_opens_nothing(
    harness, arrive, inbox
):
    guest = await arrive()
    approvals = await shop.start_approvals(harness, gateway=guest.gateway)
    await guest.say("Hello")
    path = f"conversations/{guest.conversation}/reply-address"
    assert (await guest.post(path, email=ADA)).status_code == 409

    await guest.say("A person, please", TO_A_PERSON)
    assert (await guest.post(path, email=ADA)).status_code == 200

    assert (await guest.get(path)).json() == {"email": ADA}
    assert (await guest.get("orders")).json()["items"] == []
    assert inbox.mails == []
    ticket = await harness.event(HandoffRequested)
    added = await approvals.internal.post("/reviewers", json={"name": "rae", "role": "lead"})
    login = {"name": "rae", "password": added.json()["password"]}
    (await approvals.public.post("/v1/session", json=login)).raise_for_status()

    async def shown():
        page = await approvals.public.get(f"/console/tickets/{ticket.id}")
        return page.is_success and page.text

    assert f"<strong>{ADA}</strong> for your reply. It is unverified" in await eventually(shown)
    await guest.verify(await guest.code())
    assert f"confirmed that they are <strong>{ADA}" in await shown()


async def test_erasing_an_address_erases_the_conversation_that_it_was_left_in(arrive):
    guest = await arrive()
    await guest.say("A person, please", TO_A_PERSON)
    await guest.post(f"conversations/{guest.conversation}/reply-address", email=STRANGER)

    erased = await guest.gateway.internal.post("/erase", json={"email": STRANGER})

    assert erased.json() == {"conversations": 1}


async def test_an_address_that_was_mailed_is_erased_after_the_guest_has_left_another(
    harness, open_shop, inbox
):
    guest = await (await open_shop(mail_unseen_seconds=0.05))()
    await guest.say("A person, please", TO_A_PERSON)
    path = f"conversations/{guest.conversation}/reply-address"
    await guest.post(path, email=STRANGER)
    await harness.publish(
        PersonReplied(conversation_id=guest.conversation, author="rae", text="Hi")
    )
    await inbox.mail_to(STRANGER)
    (await guest.post(path, email=BEN)).raise_for_status()

    erased = await guest.gateway.internal.post("/erase", json={"email": STRANGER})

    assert erased.json() == {"conversations": 1}
    assert await harness.sql(GATEWAY, "TABLE mail_threads") == []
