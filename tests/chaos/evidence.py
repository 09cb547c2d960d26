"""What a run left behind, read from the databases, the broker and the provider's own record."""

from dataclasses import dataclass

import psycopg
from psycopg.rows import dict_row
from psycopg.types.string import TextLoader

from countersign_cli.stack.wiring import WITH_DATABASE
from countersign_contracts.topology import (
    APPROVALS,
    GATEWAY,
    REFUNDS,
    ServiceName,
    dead_letter_stream,
)
from tests.chaos.rig import BROKER_TROUBLE, consumers


@dataclass
class Evidence:
    journeys: dict
    """Those that began, by their order's id."""
    accepted: set
    decided: dict
    done: list
    received: list
    provider_refunds: list
    approvals: list
    tickets: list
    payouts: list
    turns: list
    messages: list
    dead_letters: dict


async def gather(rig, provider, traffic):
    async def table(service, name):
        return await _rows(rig, service, f"SELECT * FROM {name}")

    async with rig.jetstream() as jetstream:
        dead_letters = {
            name: (await jetstream.stream_info(dead_letter_stream(name))).state.messages
            for name in ServiceName
        }
    return Evidence(
        journeys={journey.order_id: journey for journey in traffic.begun},
        accepted=set(traffic.accepted),
        decided=dict(traffic.decided),
        done=list(traffic.done),
        received=list(traffic.received),
        approvals=await table(APPROVALS, "approvals"),
        tickets=await table(APPROVALS, "tickets"),
        payouts=await table(REFUNDS, "payouts"),
        turns=await table(GATEWAY, "turns"),
        messages=await table(GATEWAY, "messages"),
        provider_refunds=provider.refunds,
        dead_letters=dead_letters,
    )


async def work_in_hand(rig):
    """Until this is empty, a repeat that would do harm may still be on its way."""
    waiting = [(name, "outbox WHERE sent_at IS NULL") for name in WITH_DATABASE]
    waiting += [(REFUNDS, "deliveries"), (APPROVALS, "approvals WHERE status = 'pending'")]
    waiting.append((APPROVALS, "approvals WHERE payout_status IN ('to_send', 'awaiting_return')"))
    found = [
        f"{service}: {rows}"
        for service, rows in waiting
        if await _rows(rig, service, f"SELECT 1 FROM {rows} LIMIT 1")
    ]
    async with rig.jetstream() as jetstream:
        for stream, durable in consumers():
            try:
                info = await jetstream.consumer_info(stream, durable)
            except BROKER_TROUBLE as error:
                return [*found, f"{durable}: {error!r}"]
            if info.num_pending or info.num_ack_pending:
                found.append(f"{durable}: {info.num_pending} + {info.num_ack_pending} in hand")
    return found


async def _rows(rig, service, query):
    url = rig.wiring.postgres_url(service, service)
    async with await psycopg.AsyncConnection.connect(url, row_factory=dict_row) as db:
        db.adapters.register_loader("uuid", TextLoader)
        return await (await db.execute(query)).fetchall()
