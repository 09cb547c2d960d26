import re
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from prometheus_client import REGISTRY

from countersign_contracts.team import PersonReplied
from countersign_contracts.topology import CHANNEL_OF_EVENT, GATEWAY, ServiceName
from countersign_runtime.failures import NotYet
from countersign_runtime.service import Service
from countersign_runtime.settings import ServiceSettings
from countersign_runtime.store import schema
from tests.support.probe_service import incoming, start_consumer, start_probe
from tests.support.waiting import eventually

ALERTS = Path(__file__).parents[3] / "deploy/alerts.yml"


async def never_ready(_event):
    raise NotYet("a server is down")


def sample(name, **labels):
    return REGISTRY.get_sample_value(f"countersign_{name}", {"service": "gateway", **labels})


async def test_a_scrape_shows_lag_dead_letters_outbox_age_and_routes_by_template(harness):
    running = await start_consumer(harness, never_ready)
    await harness.publish(incoming())
    await harness.publish_raw("person.replied", "junk")
    await eventually(lambda: harness.dead_letters(GATEWAY))
    await harness.sql(  # on a subject that it may not publish, so it stays unsent
        GATEWAY,
        "INSERT INTO outbox VALUES (gen_random_uuid(), 'refund.settled', '{}', '{}', "
        "now() - interval '1 hour')",
    )
    await running.internal.post("/dead-letters/77/retry")
    await running.internal.get("/kim@example.com")

    scraped = await running.internal.get("/metrics")

    assert "kim@" not in scraped.text
    assert sample("consumer_lag", subject="person.replied") >= 1
    assert sample("dead_letters") == sample("dependency_up", dependency="nats") == 1
    assert sample("outbox_oldest_seconds") >= 3600
    route = "/dead-letters/{number}/retry"
    assert sample("http_request_seconds_count", method="POST", route=route, status="404")


async def test_a_service_is_not_ready_without_its_consumer(harness):
    running = await start_consumer(harness, never_ready)
    channel, admin = CHANNEL_OF_EVENT[PersonReplied], await harness.connect_as("admin")

    await admin.jetstream().delete_consumer(channel.stream, channel.durable(GATEWAY))
    answer = await running.internal.get("/readyz")

    assert answer.status_code == 503
    assert answer.json()["nats"] == "NATS has no consumer gateway_person_replied"


async def test_a_service_is_ready_on_its_own_schema_or_a_newer_one_only(harness, monkeypatch):
    running = await start_probe(harness)
    [row] = await harness.sql(GATEWAY, "SELECT version_num FROM alembic_version")
    known = schema.revisions(GATEWAY)

    async def state_knowing(revisions):
        monkeypatch.setattr(schema, "revisions", lambda _: revisions)
        return (await running.internal.get("/readyz")).json()["postgres"]

    assert known[-1] == row["version_num"]
    assert await state_knowing(known) == await state_knowing(known[:-1]) == "ok"
    assert await state_knowing([*known, "next"]) == "the database is not migrated"


@pytest.mark.parametrize(("environment", "status"), [("development", 200), ("production", 404)])
async def test_the_api_document_is_hidden_in_production(harness, environment, status):
    running = await harness.start(
        GATEWAY, ServiceSettings, lambda each: Service(GATEWAY, each), environment=environment
    )

    assert (await running.internal.get("/openapi.json")).status_code == status


def test_every_metric_that_an_alert_names_exists():
    for service in ServiceName:
        import_module(f"countersign_{service}.app")
    endings = {"counter": ["_total"], "histogram": ["_bucket", "_count", "_sum"]}
    existing = {
        family.name + ending
        for family in REGISTRY.collect()
        for ending in endings.get(family.type, [""])
    }
    [group] = yaml.safe_load(ALERTS.read_text())["groups"]

    named = {
        name for rule in group["rules"] for name in re.findall(r"countersign_\w+", rule["expr"])
    }

    assert named
    assert named - existing == set()
