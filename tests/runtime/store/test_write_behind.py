from uuid import uuid4

import pytest
from sqlalchemy import func, select

from countersign_contracts.conversation import HandoffRequested
from countersign_contracts.topology import GATEWAY
from countersign_gateway.tables import conversations
from countersign_runtime.failures import NotYet
from countersign_runtime.store.write_behind import Outdated
from tests.support.probe_service import outgoing, start_probe

AWKWARD = 'O\'Brien "%(id)s" %s \\u0000 \\ {x} 💳'


async def add_conversation(database, email="kim@example.com"):
    async with database.transaction() as work:
        await work.db.later(
            "insert", conversations, row := {"id": uuid4(), "customer_email": email}
        )
    return row["id"]


async def test_a_query_sees_what_was_queued_and_text_stays_text(harness):
    database = (await start_probe(harness)).database
    await add_conversation(database, AWKWARD)

    async with database.transaction() as work:
        for _ in range(2):
            await work.db.later("insert", conversations, {"id": uuid4(), "customer_email": AWKWARD})
        emails = await work.db.scalars(select(conversations.c.customer_email))

    assert list(emails) == [AWKWARD] * 3


@pytest.mark.parametrize("after_a_query", [False, True])
async def test_nothing_is_written_or_sent_unless_the_row_is_as_expected(harness, after_a_query):
    database = (await start_probe(harness)).database
    id = await add_conversation(database)

    async def raise_version(event):
        async with database.transaction() as work:
            if after_a_query:
                await work.db.execute(select(func.now()))
            await work.db.later("update", conversations, {"id": id, "version": 1}, version=0)
            work.emit(event)

    await raise_version(first := outgoing())
    with pytest.raises(Outdated):
        await raise_version(outgoing())

    await harness.settled()
    assert await harness.events(HandoffRequested) == [first]
    assert await harness.sql(GATEWAY, "SELECT id FROM outbox") == [{"id": first.id}]


async def test_a_lone_write_reports_an_outage_and_works_once_it_is_over(harness):
    database = (await start_probe(harness)).database
    await add_conversation(database)

    harness.postgres.stop()
    for _ in ("on a broken connection", "on a new one"):
        with pytest.raises(NotYet):
            await add_conversation(database)
    harness.postgres.start()
    await add_conversation(database)

    assert len(await harness.sql(GATEWAY, "SELECT id FROM conversations")) == 2
