"""Transactions that share a commit must end just as they would have alone."""

import asyncio
from uuid import uuid4

import pytest
from psycopg import DatabaseError, IntegrityError
from sqlalchemy import select

from countersign_contracts.conversation import HandoffRequested
from countersign_contracts.topology import GATEWAY
from countersign_gateway.tables import conversations
from countersign_runtime.failures import NotYet
from countersign_runtime.store import group_commit
from countersign_runtime.store.write_behind import Outdated
from tests.runtime.store.test_write_behind import AWKWARD
from tests.support.probe_service import outgoing, start_probe

MANY = 10


@pytest.fixture
async def database(harness, monkeypatch):
    monkeypatch.setattr(group_commit, "CROWD", 3)
    return (await start_probe(harness)).database


async def add(database, id, email=AWKWARD):
    async with database.transaction() as work:
        await work.db.later("insert", conversations, {"id": id, "customer_email": email})


async def add_many(database):
    ids = [uuid4() for _ in range(MANY)]
    await asyncio.gather(*(add(database, id) for id in ids))
    return ids


async def raise_version(database, id, event, expected=0):
    async with database.transaction() as work:
        await work.db.later("update", conversations, {"id": id, "version": 7}, version=expected)
        work.emit(event)
    return event


async def commits(harness, table):
    return len(await harness.sql(GATEWAY, f"SELECT DISTINCT xmin::text FROM {table}"))


async def test_a_crowd_shares_commits_and_text_stays_text(harness, database):
    ids = await add_many(database)

    stored = await harness.sql(GATEWAY, "SELECT id, customer_email FROM conversations")
    assert {row["id"]: row["customer_email"] for row in stored} == dict.fromkeys(ids, AWKWARD)
    assert await commits(harness, "conversations") < MANY / 2


async def test_one_members_mistake_fails_it_alone(harness, database):
    ids = [uuid4() for _ in range(MANY)]

    outcomes = await asyncio.gather(
        *(add(database, id, None if id == ids[5] else AWKWARD) for id in ids),
        return_exceptions=True,
    )

    assert isinstance(outcomes.pop(5), IntegrityError)
    assert outcomes == [None] * (MANY - 1)
    stored = await harness.sql(GATEWAY, "SELECT id FROM conversations")
    assert {row["id"] for row in stored} == set(ids) - {ids[5]}


async def test_each_member_has_its_own_condition_and_one_of_two_rivals_wins(harness, database):
    ids = await add_many(database)
    stale, contested = ids[4], ids[6]

    outcomes = await asyncio.gather(
        *(
            raise_version(database, id, outgoing(), expected=3 if id == stale else 0)
            for id in [*ids[:7], contested, *ids[8:]]
        ),
        return_exceptions=True,
    )

    outdated = [n for n, outcome in enumerate(outcomes) if isinstance(outcome, Outdated)]
    assert outdated in ([4, 6], [4, 7])
    written = {event.id for n, event in enumerate(outcomes) if n not in outdated}
    assert {row["id"] for row in await harness.sql(GATEWAY, "SELECT id FROM outbox")} == written
    changed = await harness.sql(GATEWAY, "SELECT id FROM conversations WHERE version = 7")
    assert {row["id"] for row in changed} == set(ids) - {stale, ids[7]}
    assert await commits(harness, "conversations") < MANY / 2
    await harness.settled()
    assert {event.id for event in await harness.events(HandoffRequested)} == written


async def test_a_locked_row_holds_up_only_its_own_transaction(database):
    ids = await add_many(database)

    async with database.transaction() as work:
        await work.db.execute(
            select(conversations).where(conversations.c.id == ids[5]).with_for_update()
        )
        others = [asyncio.create_task(raise_version(database, id, outgoing())) for id in ids]
        waiting = others.pop(5)
        await asyncio.wait_for(asyncio.gather(*others), 10)
        assert not waiting.done()

    assert isinstance(await waiting, HandoffRequested)


async def test_a_member_that_gives_up_does_not_take_the_others_with_it(harness, database):
    adding = {id: asyncio.create_task(add(database, id)) for id in (uuid4() for _ in range(MANY))}
    await asyncio.sleep(0)

    adding.pop(list(adding)[2]).cancel()
    await asyncio.gather(*adding.values())

    stored = await harness.sql(GATEWAY, "SELECT id FROM conversations")
    assert {row["id"] for row in stored} >= set(adding)


@pytest.mark.parametrize("loss", [NotYet("the connection broke"), DatabaseError("lost sync")])
async def test_writes_that_may_have_been_committed_are_not_made_again(database, monkeypatch, loss):
    run = database.direct.rows

    async def lose_the_answer(sql, values):
        rows = await run(sql, values)
        if "member" in sql:
            raise loss
        return rows

    monkeypatch.setattr(database.direct, "rows", lose_the_answer)

    outcomes = await asyncio.gather(
        *(add(database, uuid4()) for _ in range(MANY)), return_exceptions=True
    )

    assert {type(outcome) for outcome in outcomes if outcome} == {NotYet}
