"""A service with no job of its own, for testing the runtime. It borrows the gateway's rights."""

from uuid import uuid4

from countersign_contracts.conversation import Customer, Handoff
from countersign_contracts.team import HandoffRequested, PersonReplied
from countersign_contracts.topology import GATEWAY
from countersign_runtime.service import Service
from countersign_runtime.settings import DatabaseSettings, ServiceSettings
from countersign_runtime.store.database import Database


class ProbeSettings(ServiceSettings, DatabaseSettings):
    port: int


async def start_probe(harness, wire=lambda service, database: None):
    """`wire` adds the handlers. The result also has `.database`."""
    built = []

    def build(settings):
        service = Service(GATEWAY, settings)
        built.append(Database(service, settings))
        wire(service, built[0])
        return service

    running = await harness.start(GATEWAY, ProbeSettings, build)
    running.database = built[0]
    return running


async def start_consumer(harness, handler):
    return await start_probe(harness, lambda service, _: service.bus.on(PersonReplied, handler))


def incoming(text="Hello"):
    return PersonReplied(conversation_id=uuid4(), author="lee", text=text)


def outgoing():
    return HandoffRequested(
        conversation_id=uuid4(),
        turn_id=uuid4(),
        customer=Customer(email="kim@example.com"),
        message="Help",
        handoff=Handoff(reason="test"),
    )
