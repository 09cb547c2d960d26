"""A customer who has left the chat hears by mail."""

from uuid import uuid4

import pytest

from countersign_contracts.team import PersonReplied
from countersign_contracts.topology import GATEWAY
from tests.gateway.channels.email.mails import all_is_sent, approved
from tests.support import eventually
from tests.support.mail import smtp_server
from tests.support.shop import ADA, BEN, approval_request, as_customer


@pytest.fixture
async def sent():
    async with smtp_server() as inbox:
        yield inbox


def reply(conversation, text):
    return PersonReplied(conversation_id=conversation, author="rae", text=text)


def approval(conversation):
    return approved(approval_request(conversation_id=conversation))


async def test_a_persons_reply_and_a_decision_are_mailed_once_by_two_replicas(open_chat, sent):
    chat, _ = [await open_chat(**sent.settings, mail_unseen_seconds=0.05) for _ in range(2)]
    conversation = await chat.exchange("Hello")

    for event in (reply(conversation, "It is on its way."), approval(conversation)) * 2:
        await chat.harness.publish(event)
    await all_is_sent(chat.harness)

    assert {tuple(mail.recipients) for mail in sent.mails} == {(ADA,)}
    text = "".join(mail.get_content() for mail in sent.mails)
    assert [text.count(each) for each in ("on its way", "$120.00", "Hello")] == [1, 1, 0]


async def test_what_the_chat_has_shown_is_not_mailed(open_chat, sent):
    chat = await open_chat(**sent.settings, mail_unseen_seconds=3600)
    harness, conversation = chat.harness, await chat.exchange("Hello")

    async def unseen():
        joined = "messages JOIN unseen_messages ON id = message_id"
        return [row["text"] for row in await harness.sql(GATEWAY, f"SELECT text FROM {joined}")]

    async def all_are_seen():
        return not await unseen()

    async def watch(text, until, **params):
        path = f"/v1/conversations/{conversation}/events"
        watching = chat.gateway.public.stream("GET", path, headers=as_customer(), params=params)
        async with watching as stream:
            await harness.publish(reply(conversation, text))
            lines = stream.aiter_lines()
            while text not in await anext(lines):
                pass
            return await eventually(until)

    await watch("Streamed", until=all_are_seen)
    assert await watch("Streamed to a hidden page", unseen, peek=True) == [
        "Streamed to a hidden page"
    ]
    await chat.transcript(conversation)
    assert await all_are_seen()


async def test_a_guests_address_gets_a_persons_words_and_nothing_about_an_order(open_chat, sent):
    harness = (await open_chat(**sent.settings, mail_unseen_seconds=0.05)).harness
    with_address, without = uuid4(), uuid4()
    for id, address in ((with_address, BEN), (without, None)):
        adding = "INSERT INTO conversations (id, customer_email, reply_to) VALUES (%s, %s, %s)"
        await harness.sql(GATEWAY, adding, (id, "visitor-1@chat.invalid", address))
        await harness.publish(approval(id))
        await harness.publish(reply(id, "We ship to Malta."))
    await all_is_sent(harness)

    [mail] = sent.mails
    assert mail.recipients == [BEN]
    assert "Malta" in mail.get_content()
    assert "BK-7" not in mail.get_content()
