import hmac
import itertools
import json
import time
from importlib import import_module
from uuid import uuid4

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import NullPool, create_engine

from countersign_contracts.conversation import Handoff, Outcome, Reply
from countersign_contracts.dispatch import MessageReceived
from countersign_contracts.refunds import ApprovalDecided
from countersign_contracts.team import AttentionRequested, HandoffRequested, HoldChanged
from countersign_contracts.topology import GATEWAY
from countersign_gateway.channels.chatwoot.payload import is_signed
from countersign_gateway.masking import masker
from countersign_runtime.store.connections import psycopg_url
from tests.support import eventually
from tests.support.receiver import Receiver
from tests.support.shop import ADA, BEN, as_customer, start_approvals, start_gateway

SECRET = "the-bots-secret"
GUEST = "visitor-1-5@chatwoot.invalid"
THREADS_AS_RELEASED = """
    DROP INDEX chatwoot_threads_by_number;
    ALTER TABLE chatwoot_threads DROP COLUMN retired, ADD UNIQUE (number, account);
"""
ANSWER = Reply(outcome=Outcome.ANSWERED, text="We do.")
HANDOFF = Reply.handing_off("A person will take over.", Handoff(reason="asked_for_person"))
_ids = itertools.count(1)


def message(text="Do you ship?", number=1, status="pending", meta=None, token=None, **fields):
    meta = {"assignee": None, "hmac_verified": True} | (meta or {})
    return {
        "event": "message_created",
        "id": next(_ids),
        "content": text,
        "message_type": "incoming",
        "private": False,
        "sender": {"id": 5, "email": ADA},
        "account": {"id": 1},
        "conversation": {
            "id": number,
            "status": status,
            "meta": meta,
            "custom_attributes": {"countersign_token": token},
        },
    } | fields


def token_of(email, **claims):
    return as_customer(email, **claims)["Authorization"].removeprefix("Bearer ")


def mail(body, subject="Hello", trimmed=None, **fields):
    part = {"full": body, "reply": body, "quoted": body if trimmed is None else trimmed}
    email = {"subject": subject, "text_content": part, "html_content": {}}
    return message(body, content_attributes={"email": email}, **fields)


def rejection_in(talk):
    terms = {"order_id": "BK-7", "currency": "USD", "amount_minor": 100}
    return ApprovalDecided(approval_id=uuid4(), conversation_id=talk, status="rejected", **terms)


def from_staff(**fields):
    return message(
        "Hi, Rae here", message_type="outgoing", sender={"id": 9, "type": "user"}, **fields
    )


def signature(timestamp, body, secret=SECRET):
    return (
        "sha256=" + hmac.new(secret.encode(), f"{timestamp}.".encode() + body, "sha256").hexdigest()
    )


class Chatwoot(Receiver):
    async def connect(self, harness, **settings):
        self.harness = harness
        self.gateway = await start_gateway(
            harness,
            chatwoot_url=self.url,
            chatwoot_api_token="bot-token",
            chatwoot_webhook_secret=SECRET,
            first_retry_seconds=0.01,
            **settings,
        )
        return self

    async def post(self, event):
        body, now = json.dumps(event).encode(), str(int(time.time()))
        headers = {"X-Chatwoot-Timestamp": now, "X-Chatwoot-Signature": signature(now, body)}
        return await self.gateway.public.post(
            "/v1/channels/chatwoot", content=body, headers=headers
        )

    async def deliver(self, *events):
        for event in events:
            (await self.post(event)).raise_for_status()
        await self.quiet()

    async def turns(self):
        return [event.turn for event in await self.harness.events(MessageReceived)]

    async def agent_says(self, reply=ANSWER):
        await self.harness.publish((await self.turns())[-1].answered(reply))
        await self.quiet()

    async def quiet(self):
        async def all_posted():
            return not await self.harness.sql(GATEWAY, "SELECT FROM deliveries")

        await self.harness.settled()
        await eventually(all_posted)

    @property
    def posts(self):
        return [
            body.get("status") or ("note" if body["private"] else body["content"])
            for _, body in self.received
        ]


@pytest.fixture
def unconnected():
    with Chatwoot() as stand_in:
        yield stand_in


@pytest.fixture
async def chatwoot(harness, unconnected):
    return await unconnected.connect(harness)


def test_the_signature_covers_the_timestamp_and_every_byte():
    at, body = 1_800_000_000, b'{"id":1}'
    good = "sha256=ef22be5ab3a60e579b27aad2005f8c711a52f2e4d6c0eb545c9722c0b68c34c5"
    body_only = "sha256=" + hmac.new(b"s3cret", body, "sha256").hexdigest()

    assert is_signed("s3cret", str(at), good, body, at)
    assert not is_signed("s3cret", str(at), body_only, body, at)
    assert not is_signed("s3cret", str(at), good, b'{"id":2}', at)
    assert not is_signed("s3cret", str(at), good, body, at + 600)
    assert not is_signed("s3cret", "nan", "é", body, at)


async def test_a_redelivered_message_is_accepted_before_its_one_reply_exists(chatwoot):
    await chatwoot.deliver(*[message()] * 3)
    assert (len(await chatwoot.turns()), chatwoot.posts) == (1, [])

    await chatwoot.agent_says()
    await chatwoot.agent_says()

    assert chatwoot.posts == ["We do."]
    assert chatwoot.received[0][0] == "/api/v1/accounts/1/conversations/1/messages"
    assert chatwoot.headers[0]["Api-Access-Token"] == "bot-token"


async def test_the_agent_ignores_what_is_not_its_to_answer(chatwoot):
    await chatwoot.deliver(
        message(status="open"),
        message(status="snoozed"),
        message(private=True),
        message(message_type="outgoing", sender={"id": 1, "type": "agent_bot"}),
        message(message_type="template"),
        {"event": "webwidget_triggered"},
    )

    assert (await chatwoot.turns(), chatwoot.posts) == ([], [])


async def test_it_stops_when_a_person_speaks_and_resumes_after_resolve(chatwoot):
    assigned = {"assignee": {"id": 9, "type": "user"}}
    await chatwoot.deliver(message(), from_staff())
    await chatwoot.agent_says()
    await chatwoot.deliver(message("Hello?"), message("Hello??"), message(number=2, meta=assigned))
    assert (len(await chatwoot.turns()), chatwoot.posts) == (1, ["open"] * 3)

    resolved = {"event": "conversation_resolved", "id": 1, "status": "resolved", "meta": assigned}
    await chatwoot.deliver(resolved, message("To Ireland?", meta=assigned))
    await chatwoot.agent_says()

    assert chatwoot.posts[3:] == ["We do."]


async def test_a_reply_that_is_finished_after_a_person_has_resolved_is_not_sent(chatwoot):
    resolved = {"event": "conversation_resolved", "id": 1, "status": "resolved"}
    await chatwoot.deliver(message(), from_staff(), resolved)

    await chatwoot.agent_says()

    assert chatwoot.posts == []


async def test_a_message_reaches_a_person_who_holds_it_in_the_console(harness, chatwoot):
    await chatwoot.deliver(message())
    await chatwoot.agent_says()
    talk = (await chatwoot.turns())[0].conversation_id
    await harness.publish(HoldChanged(conversation_id=talk, held=True, revision=1))
    await harness.settled()

    await chatwoot.deliver(message("Any news?"))

    assert (await harness.event(HandoffRequested)).message == "Any news?"


async def test_a_handoff_is_whole_despite_a_failure_and_does_not_outlast_itself(harness, chatwoot):
    failures = iter([500])
    chatwoot.refuse = lambda path, _: "toggle_status" in path and next(failures, None)
    await chatwoot.deliver(message("Get me a person"))

    await chatwoot.agent_says(HANDOFF)

    assert chatwoot.posts == [HANDOFF.text, "note", "open"]
    assert not await harness.events(HandoffRequested)
    await chatwoot.deliver(message("Before that", created_at="2020-01-01T00:00:00Z"))
    await chatwoot.deliver(message("Pending again"))
    assert [turn.text for turn in await chatwoot.turns()] == ["Get me a person", "Pending again"]


async def test_a_handoff_that_chatwoot_refuses_reaches_the_console(harness, chatwoot):
    chatwoot.refuse = lambda *_: 401
    await chatwoot.deliver(message("Get me a person"))

    await chatwoot.agent_says(HANDOFF)

    assert "401" in (await harness.event(AttentionRequested, reason="chatwoot_failed")).note


async def test_only_the_shops_token_is_an_identity(chatwoot):
    verified = {"id": 5, "email": ADA, "identifier": ADA}
    tokens = [None, "nonsense", {"email": ADA}, token_of(ADA, exp=1), token_of(BEN)]

    await chatwoot.deliver(
        *(message(number=n, sender=verified, token=token) for n, token in enumerate(tokens))
    )

    assert [turn.customer.email for turn in await chatwoot.turns()] == [GUEST] * 4 + [BEN]


async def test_after_a_token_expires_a_guest_writes_and_the_customer_still_gets_news(chatwoot):
    await chatwoot.deliver(message("Cancel BK-7", token=token_of(ADA)))
    await chatwoot.agent_says()

    await chatwoot.deliver(message("Where is it?", token=token_of(ADA, exp=1)))
    await chatwoot.agent_says()
    first, second = await chatwoot.turns()
    await chatwoot.harness.publish(rejection_in(first.conversation_id))
    await chatwoot.quiet()

    assert (second.customer.email, second.history) == (GUEST, ())
    assert "BK-7" in chatwoot.posts[2]


async def test_another_customer_in_the_thread_inherits_no_history_and_no_news(harness, chatwoot):
    adas = message("Cancel BK-7", token=token_of(ADA))
    await chatwoot.deliver(message("Hi"))
    await chatwoot.agent_says()
    await chatwoot.deliver(adas)
    await chatwoot.agent_says()

    await chatwoot.deliver(message("Yes", token=token_of(BEN)), adas)
    guest, ada, ben = await chatwoot.turns()
    await harness.publish(rejection_in(ada.conversation_id))
    await chatwoot.quiet()

    assert guest.conversation_id == ada.conversation_id != ben.conversation_id
    assert (ben.customer.email, ben.history, chatwoot.posts[2:]) == (BEN, (), ["open", "note"])
    erased = await chatwoot.gateway.internal.post("/erase", json={"email": ADA})
    assert erased.json() == {"conversations": 1}
    assert await harness.sql(GATEWAY, "SELECT text FROM turns") == [{"text": "Yes"}]


async def test_a_person_keeps_the_thread_when_its_customer_changes(chatwoot):
    await chatwoot.deliver(message(token=token_of(ADA)), from_staff())

    await chatwoot.deliver(message(token=token_of(BEN)))

    assert (len(await chatwoot.turns()), chatwoot.posts) == (1, ["open"])


async def test_a_thread_is_not_readable_through_the_chat_api(chatwoot):
    await chatwoot.deliver(message(token=token_of(ADA)))
    url = f"/v1/conversations/{(await chatwoot.turns())[0].conversation_id}"

    assert (await chatwoot.gateway.public.get(url, headers=as_customer())).status_code == 404


async def test_a_thread_stored_under_an_unproved_address_gets_no_news_until_it_is_proved(
    harness, chatwoot
):
    await chatwoot.deliver(message("Cancel BK-7", token=token_of(ADA)))
    await chatwoot.agent_says()
    talk = (await chatwoot.turns())[0].conversation_id
    await harness.sql(GATEWAY, THREADS_AS_RELEASED, owner=True)
    migration = import_module("countersign_gateway.migrations.0002_one_customer_to_a_thread")
    with (
        create_engine(
            psycopg_url(harness.database_url(GATEWAY, owner=True)), poolclass=NullPool
        ).begin() as db,
        Operations.context(MigrationContext.configure(db)),
    ):
        migration.upgrade()

    await chatwoot.deliver(message("And now?"))
    await harness.publish(rejection_in(talk))
    await chatwoot.quiet()
    await chatwoot.deliver(message("It's me", token=token_of(ADA)))
    await harness.publish(rejection_in(talk))
    await chatwoot.quiet()

    _, guest, ada = await chatwoot.turns()
    assert (guest.history, ada.conversation_id) == ((), talk)
    assert chatwoot.posts[1:3] == ["open", "note"] and "BK-7" in chatwoot.posts[3]


@pytest.mark.parametrize(
    ("fields", "silences"),
    [
        ({"sender": None}, True),
        ({"sender": {"id": 5}, "content_attributes": {"external_echo": True}}, True),
        ({"sender": None, "content_attributes": {"automation_rule_id": 3}}, False),
        ({"sender": None, "additional_attributes": {"campaign_id": 3}}, False),
    ],
)
async def test_staff_on_the_inboxs_phone_silence_it_and_machines_do_not(chatwoot, fields, silences):
    await chatwoot.deliver(message("On it", message_type="outgoing", **fields), message())

    assert len(await chatwoot.turns()) == (0 if silences else 1)


async def test_a_mail_is_its_subject_once_and_then_only_its_new_words(chatwoot):
    history = "\n> Please refund A-17, and Ada's résumé.\n" * 4000
    await chatwoot.deliver(mail("Sent from my iPad", "Where is A-17?", trimmed=""))
    await chatwoot.agent_says()

    await chatwoot.deliver(mail(f"Got it.{history}", "Where is A-17?", trimmed="Got it."))

    assert [turn.text for turn in await chatwoot.turns()] == ["Where is A-17?", "Got it."]


async def test_a_mail_too_long_to_read_goes_to_a_person_with_no_part_of_a_card(harness, chatwoot):
    await chatwoot.deliver(mail("word " * 1696 + "4111 1111 1111 1111 " + "word " * 30_000))

    assert (await chatwoot.turns(), chatwoot.posts[1:]) == ([], ["note", "open"])
    assert "4111" not in str(await harness.sql(GATEWAY, "SELECT text FROM turns"))


async def test_an_event_past_the_limit_is_refused(chatwoot):
    assert (await chatwoot.post(message("x" * 9_000_000))).status_code == 413


async def test_mail_with_a_responders_subject_gets_no_reply(chatwoot):
    await chatwoot.deliver(mail("Back on Monday.", "Automatic reply: Your refund"))

    assert (await chatwoot.turns(), chatwoot.posts) == ([], ["open"])


async def test_what_will_not_be_answered_is_never_masked(harness, unconnected, monkeypatch):
    scanned = []
    monkeypatch.setattr(masker, "find_sensitive", lambda text, **_: scanned.append(text) or [])
    chatwoot = await unconnected.connect(harness, chatwoot_replies_per_hour=2)

    first = message("first")
    await chatwoot.deliver(first, first, message("open", status="open"), message("past the cap"))

    assert scanned == ["first"]


async def test_an_auto_responder_gets_five_replies_and_raises_one_alert(harness, chatwoot):
    marked = message(
        number=99, sender={"id": 6}, content_attributes={"email": {"auto_reply": True}}
    )

    await chatwoot.deliver(marked, *(message(f"Out of office {n}", number=n) for n in range(1, 9)))

    assert (len(await chatwoot.turns()), chatwoot.posts) == (5, ["open"] * 4)
    assert len(await harness.events(AttentionRequested)) == 1


async def test_an_attachment_alone_goes_to_a_person(chatwoot):
    await chatwoot.deliver(message(None, attachments=[{"file_type": "image"}]))

    assert (await chatwoot.turns(), chatwoot.posts[1:]) == ([], ["note", "open"])


async def test_a_customers_text_stays_text_and_masked_in_a_note(chatwoot):
    text = "{{contact.email}} {% if x %} [@rae](mention://user/9/rae) 4111 1111 1111 1111"

    await chatwoot.deliver(message(text))

    note = chatwoot.received[1][1]["content"]
    assert "contact.email" in note and "card ending 1111" in note
    assert not any(syntax in note for syntax in ("{{", "{%", "](", "mention://", "4111"))


async def test_a_later_notice_reaches_the_conversation_once(harness, chatwoot):
    await chatwoot.deliver(message(number=7), from_staff(number=7))
    talk = (await chatwoot.turns())[0].conversation_id
    rejection = rejection_in(talk)

    for _ in range(2):
        await harness.publish(rejection.model_copy(update={"id": uuid4()}))
        await chatwoot.quiet()

    [(path, body)] = chatwoot.received
    assert "/7/" in path and "BK-7" in body["content"] and not body["private"]


async def test_a_notice_is_not_told_again_after_an_erasure(harness, chatwoot):
    await chatwoot.deliver(message(number=7), from_staff(number=7))
    talk = (await chatwoot.turns())[0].conversation_id
    rejection = rejection_in(talk)
    await harness.publish(rejection)
    await chatwoot.quiet()
    await harness.sql(GATEWAY, "DELETE FROM conversations")
    await chatwoot.deliver(message(number=7), from_staff(number=7))

    await harness.publish(rejection)
    await chatwoot.quiet()

    assert len(chatwoot.received) == 1


async def test_a_dry_run_posts_private_notes_only(harness, unconnected):
    chatwoot = await unconnected.connect(harness, chatwoot_dry_run=True)
    await chatwoot.deliver(message(status="open"))

    await chatwoot.agent_says(HANDOFF)

    assert chatwoot.posts == ["note", "note"]


async def test_an_outage_answers_500_since_chatwoot_retries_nothing_else(harness, chatwoot):
    harness.postgres.stop()

    assert (await chatwoot.post(message())).status_code == 500


async def counted(chatwoot):
    approvals = await start_approvals(chatwoot.harness, gateway=chatwoot.gateway)

    async def reasons():
        stats = (await approvals.internal.get("/stats")).json()
        replies = stats["first_reply"]["person"]["count"]
        return {each["reason"]: each["count"] for each in stats["reasons"]}, replies

    return reasons


async def test_a_conversation_is_counted_by_what_the_team_does_in_chatwoot(chatwoot):
    reasons = await counted(chatwoot)
    await chatwoot.deliver(message(), from_staff(number=2))
    await chatwoot.agent_says()
    assert await reasons() == ({"answered": 1}, 0)

    await chatwoot.deliver(message("A person, please"))
    await chatwoot.agent_says(HANDOFF)
    await chatwoot.deliver(from_staff())
    assert await reasons() == ({"open_in_chatwoot": 1}, 1)

    await chatwoot.deliver({"event": "conversation_status_changed", "id": 1, "status": "resolved"})
    assert await reasons() == ({"finished_in_chatwoot": 1}, 1)


async def test_an_answer_that_a_dry_run_kept_from_the_customer_resolves_nothing(
    harness, unconnected
):
    chatwoot = await unconnected.connect(harness, chatwoot_dry_run=True)
    reasons = await counted(chatwoot)
    await chatwoot.deliver(message())
    await chatwoot.agent_says()
    assert await reasons() == ({"open_in_chatwoot": 1}, 0)

    await chatwoot.deliver(from_staff())
    assert await reasons() == ({"finished_in_chatwoot": 1}, 0)
