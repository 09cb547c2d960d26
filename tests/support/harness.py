"""Runs services in the test's own process, against real servers and with their real rights."""

import asyncio
from contextlib import AsyncExitStack, suppress
from types import SimpleNamespace
from unittest.mock import patch

import httpx2
import nats
import psycopg
from nats.js.errors import NotFoundError
from psycopg.rows import dict_row

from countersign_cli.stack.ports import LOOPBACK, free_port
from countersign_contracts.topology import (
    CHANNEL_OF_EVENT,
    CHANNEL_OF_SUBJECT,
    CHANNELS,
    ServiceName,
    dead_letter_stream,
    dead_letter_subject,
    inbox_prefix,
)
from countersign_runtime.bus import broker_setup
from countersign_runtime.bus.dead_letters import DeadLetter
from countersign_runtime.http.internal import OPERATOR
from countersign_runtime.store.database_setup import owner_of
from tests.support.servers import password_of
from tests.support.waiting import eventually

TOKENS = {str(caller): f"{caller}-token" for caller in (OPERATOR, "shop", *ServiceName)}
# Uvicorn sleeps twice for each port that it closes, which outlasts most tests.
_ASYNCIO_IN_A_HURRY = SimpleNamespace(**vars(asyncio) | {"sleep": lambda _: asyncio.sleep(0.002)})


class Running:
    """One replica of a service. `public` is None unless it has a public port."""

    def __init__(self, service, settings):
        self.service, self.settings, self.stopped = service, settings, False
        self._exits = AsyncExitStack()
        self.internal = self._client(
            settings.internal_port, {"Authorization": f"Bearer {TOKENS[OPERATOR]}"}
        )
        self.public = self._client(settings.port) if hasattr(settings, "port") else None

    async def start(self):
        await self._exits.enter_async_context(self.service.running())

    async def stop(self):
        self.stopped = True
        await self._exits.aclose()

    def sweep_outbox(self):
        """Has it record now what it has sent, which it otherwise does twice a second."""
        for _, job, wanted in self.service._jobs:
            if job.__qualname__ == "Relay.sweep":
                wanted.set()

    def _client(self, port, headers=None):
        client = httpx2.AsyncClient(
            base_url=f"http://{LOOPBACK}:{port}",
            headers=headers,
            timeout=40,
            trust_env=False,
            verify=False,  # plain HTTP, and loading certificates is slow
        )
        self._exits.push_async_callback(client.aclose)
        return client


class Harness:
    def __init__(self, nats_server, postgres_server):
        self.nats, self.postgres = nats_server, postgres_server
        self.broker_errors = []
        self._running, self._connections, self._databases = [], [], set()
        self._creating = asyncio.Lock()
        self._admin = None

    async def __aenter__(self):
        """The servers outlast a test, which may have left them stopped."""
        self.postgres.start()
        self.nats.start()
        jetstream = (await self._administrator()).jetstream()
        for stream in await jetstream.streams_info():
            await jetstream.delete_stream(stream.config.name)
        await self.provision_broker()
        return self

    async def provision_broker(self):
        await broker_setup.provision(self.nats.url, password_of(broker_setup.ADMIN))

    async def __aexit__(self, *_):
        try:
            with patch("uvicorn.server.asyncio", _ASYNCIO_IN_A_HURRY):
                await asyncio.gather(*(running.stop() for running in self._running))
        finally:
            for connection in self._connections:
                with suppress(nats.errors.Error, OSError):
                    await connection.close()

    async def start(self, name, settings_class, build, **overrides):
        """Starting a service again gives a replica, on the same database."""
        values = {
            "nats_url": self.nats.url,
            "nats_password": password_of(name),
            "internal_port": free_port(),
            "internal_tokens": TOKENS,
        }
        if "database_url" in settings_class.model_fields:
            # Dropping a database waits for every connection that is half open, and the services
            # that are running cannot finish theirs while the loop is blocked.
            async with self._creating:
                values["database_url"] = await asyncio.to_thread(self.database_url, name)
        if "port" in settings_class.model_fields:
            values["port"] = free_port()
        settings = settings_class(**values | overrides)
        running = Running(build(settings), settings)
        self._running.append(running)
        await running.start()
        return running

    def database_url(self, name, *, owner=False):
        if name not in self._databases:
            self.postgres.create_database(name)
            self._databases.add(name)
        return self.postgres.url(owner_of(name) if owner else name, name)

    async def sql(self, name, statement, params=None, owner=False):
        url = self.database_url(name, owner=owner)
        connecting = psycopg.AsyncConnection.connect(url, autocommit=True, row_factory=dict_row)
        async with await connecting as db:
            cursor = await db.execute(statement, params)
            return await cursor.fetchall() if cursor.description is not None else []

    async def publish(self, event):
        """With no message id, so that publishing twice delivers twice."""
        subject = CHANNEL_OF_EVENT[type(event)].subject
        await self.publish_raw(subject, event.model_dump_json())

    async def publish_raw(self, subject, body, headers=None):
        body = body.encode() if isinstance(body, str) else body
        admin, channel = await self._administrator(), CHANNEL_OF_SUBJECT.get(subject)
        if channel and channel.stream:
            await admin.jetstream().publish(subject, body, headers=headers)
        else:
            await admin.publish(subject, body, headers=headers)
            await admin.flush()

    async def stored(self, stream, subject):
        """The raw messages, oldest first."""
        jetstream, messages = (await self._administrator()).jetstream(), []
        with suppress(NotFoundError):
            while True:
                first = messages[-1].seq + 1 if messages else 1
                messages.append(await jetstream.get_msg(stream, first, subject, next=True))
        return messages

    async def events(self, kind):
        """Every stored event of the kind, oldest first. Junk on its subject is left out."""
        channel, events = CHANNEL_OF_EVENT[kind], []
        for message in await self.stored(channel.stream, channel.subject):
            with suppress(ValueError):
                events.append(kind.model_validate_json(message.data or b""))
        return events

    async def event(self, kind, **fields):
        """Waits for an event of the kind whose fields equal these."""

        async def matching():
            return [
                event
                for event in await self.events(kind)
                if all(getattr(event, name) == value for name, value in fields.items())
            ]

        try:
            return (await eventually(matching, 20))[0]
        except AssertionError:
            stored = await self.events(kind)
            raise AssertionError(f"no {kind.__name__} with {fields} among {stored}") from None

    async def dead_letters(self, name):
        messages = await self.stored(dead_letter_stream(name), dead_letter_subject(name))
        return [DeadLetter.model_validate_json(message.data) for message in messages]

    async def settled(self, seconds=30):
        """Waits until the running services have handled and sent all that they have."""

        async def quiet():
            before = await self._stored_count()
            return not await self._backlog() and before == await self._stored_count()

        try:
            await eventually(quiet, seconds)
        except AssertionError:
            raise AssertionError(f"still busy: {await self._backlog()}") from None

    async def connect_as(self, name):
        async def note(error):
            self.broker_errors.append(error)

        return await self._connect(name, inbox_prefix=inbox_prefix(name), error_cb=note)

    async def _connect(self, user, **options):
        connection = await nats.connect(
            self.nats.url, user=str(user), password=password_of(user), **options
        )
        self._connections.append(connection)
        return connection

    async def _administrator(self):
        if self._admin:
            # A broker that has just been restarted looks connected until it is spoken to.
            with suppress(nats.errors.Error, OSError):
                await asyncio.sleep(0)
                await self._admin.flush(timeout=1)
                return self._admin

        async def ignore(_error):
            pass

        self._admin = await self._connect(
            broker_setup.ADMIN, allow_reconnect=False, error_cb=ignore
        )
        return self._admin

    async def _stored_count(self):
        streams = await (await self._administrator()).jetstream().streams_info()
        return sum(stream.state.last_seq for stream in streams)

    async def _backlog(self):
        jetstream, backlog = (await self._administrator()).jetstream(), []
        live = [running for running in self._running if not running.stopped]
        names = {running.service.name for running in live}
        for channel in CHANNELS:
            for name in names.intersection(channel.consumers):
                info = await jetstream.consumer_info(channel.stream, channel.durable(name))
                if info.num_pending or info.num_ack_pending:
                    backlog.append(info.name)
        if backlog:
            return backlog
        for name in names & self._databases:
            if await self.sql(name, "SELECT id FROM outbox WHERE sent_at IS NULL LIMIT 1"):
                backlog.append(f"{name}'s outbox")
        if backlog:
            for running in live:
                running.sweep_outbox()
        return backlog
