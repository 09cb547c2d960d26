from datetime import timedelta

from countersign_contracts.base import now
from countersign_contracts.team import AttentionRequested, ConditionChanged
from countersign_runtime.store import outages
from tests.support.probe_service import start_probe


async def test_an_outage_ends_even_if_the_replica_that_reported_it_is_gone(harness, monkeypatch):
    database = (await start_probe(harness)).database
    staying, leaving = (outages.Outage(database, "bank_down", "It is back.") for _ in range(2))
    await staying.end()
    for _ in range(2):
        await leaving.report("It is down.")

    tomorrow = now() + timedelta(days=1)
    monkeypatch.setattr(outages, "now", lambda: tomorrow)
    for _ in range(2):
        await staying.end()

    await harness.settled()
    [ticket] = await harness.events(AttentionRequested)
    _, over = [news.condition for news in await harness.events(ConditionChanged)]
    assert ticket.condition.has_ended(over.state, over.revision)
