"""One process of the floor: a request, three JetStream hops and two commits, and nothing else.

It has no framework, validation, tracing or retry. The front takes the request, commits, and
publishes; two relays pass the message on; the front commits again and answers.
"""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count

import nats
import psycopg
import uvicorn
import uvloop
from nats.aio.msg import Msg
from nats.js import JetStreamContext
from starlette.types import Receive, Scope, Send

STREAM = "FLOOR"
HOPS = 3
CONNECTIONS = 8
_FILLER = b"." * 500


async def _consume(
    jetstream: JetStreamContext, hop: int, handle: Callable[[bytes], Awaitable[object]]
) -> None:
    async def take(message: Msg) -> None:
        await handle(message.data)
        await message.ack()

    subscription = await jetstream.pull_subscribe(f"floor.{hop}", f"hop{hop}", STREAM)
    async with asyncio.TaskGroup() as group:
        while True:
            with suppress(TimeoutError):
                [message] = await subscription.fetch(1)
                group.create_task(take(message))


async def _front(jetstream: JetStreamContext, port: int) -> None:
    idle = asyncio.Queue[psycopg.AsyncConnection]()
    for _ in range(CONNECTIONS):
        idle.put_nowait(
            await psycopg.AsyncConnection.connect(os.environ["FLOOR_POSTGRES"], autocommit=True)
        )
    waiting: dict[bytes, asyncio.Event] = {}
    numbers = count()

    async def commit(body: bytes) -> None:
        db = await idle.get()
        await db.execute("INSERT INTO floor VALUES (%s)", [body])
        idle.put_nowait(db)

    async def finish(body: bytes) -> None:
        await commit(body)
        waiting.pop(body).set()

    async def app(_scope: Scope, receive: Receive, send: Send) -> None:
        while (await receive()).get("more_body"):
            pass
        body = b"%d" % next(numbers) + _FILLER
        done = waiting[body] = asyncio.Event()
        await commit(body)
        await jetstream.publish("floor.1", body)
        await done.wait()
        await send(
            {"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"2")]}
        )
        await send({"type": "http.response.body", "body": b"{}"})

    server = uvicorn.Server(uvicorn.Config(app, port=port, lifespan="off", log_level="error"))
    await asyncio.gather(server.serve(), _consume(jetstream, HOPS, finish))


async def _main(hop: int, port: int) -> None:
    jetstream = (await nats.connect(os.environ["FLOOR_NATS"])).jetstream()
    if hop == HOPS:
        await _front(jetstream, port)
    else:
        await _consume(jetstream, hop, lambda body: jetstream.publish(f"floor.{hop + 1}", body))


if __name__ == "__main__":
    uvloop.run(_main(int(sys.argv[1]), int(sys.argv[2])))
