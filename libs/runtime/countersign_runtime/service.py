"""One running service: its bus, its ports and its periodic jobs, started and stopped in order."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress

import structlog
import uvicorn
from fastapi import APIRouter, FastAPI
from starlette.types import ASGIApp

from countersign_contracts.topology import ServiceName
from countersign_runtime.bus.jetstream import Bus
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.http.admission import Admission
from countersign_runtime.http.app import create_app
from countersign_runtime.http.body_limit import BodyLimit
from countersign_runtime.http.health import Health
from countersign_runtime.http.internal import OPERATOR, dead_letter_routes, only_callers
from countersign_runtime.settings import ServiceSettings
from countersign_runtime.telemetry.observed import Observed

log = structlog.get_logger(__name__)

Job = Callable[[], Awaitable[object]]

PUBLIC_BODY_LIMIT = 64 * 1024


class Service:
    def __init__(self, name: ServiceName, settings: ServiceSettings) -> None:
        self.name = name
        self.bus = Bus(name, settings)
        self._health = Health(name)
        self.readiness = self._health.readiness
        self.readiness["nats"] = self.bus.probe
        self.on_scrape = self._health.gauges
        """Run when Prometheus asks, to bring gauges up to date."""
        self.on_scrape.append(self.bus.dead_letters.measure)
        self.on_start: list[Job] = []
        """Run before any message or request is taken."""
        self.on_stopping: list[Callable[[], None]] = []
        """Run first, to end the requests that would wait for ever."""
        self.on_stop: list[Job] = []
        self.larger_bodies: dict[str, int] = {}
        """The public paths that have a limit of their own, in bytes."""
        self.streamed_bodies: set[str] = set()
        """Those whose handlers read and limit the body, once they know who is sending it."""
        self._settings = settings
        self._jobs: list[tuple[float, Job, asyncio.Event]] = []
        self.internal_app = self._app(f"Countersign {name} (internal)")
        self._ports = {settings.internal_port: self.internal_app}
        self.serve_internally(dead_letter_routes(self.bus.dead_letters))

    def serve_internally(self, routes: APIRouter, *callers: str) -> None:
        """Adds routes to the internal port, for the named callers or else the operator."""
        guard = only_callers(self._settings.internal_tokens, *(callers or [OPERATOR]))
        self.internal_app.include_router(routes, dependencies=[guard])

    def public_app(self, title: str, port: int) -> FastAPI:
        app = self._ports[port] = self._app(title)
        app.add_middleware(BodyLimit, PUBLIC_BODY_LIMIT, self.larger_bodies, self.streamed_bodies)
        app.add_middleware(Admission, self._settings.max_requests, self._settings.max_streams)
        return app

    def every(self, seconds: float, job: Job) -> Callable[[], None]:
        """Runs `job` again and again, whether or not it fails. Call the result to run it sooner."""
        wanted = asyncio.Event()
        self._jobs.append((seconds, job, wanted))
        return wanted.set

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Leaving it stops in the reverse order, so that all work in hand is finished first."""
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self.bus.close)
            for stop in reversed(self.on_stop):
                stack.push_async_callback(stop)
            for start in self.on_start:
                await start()
            for job in self._jobs:
                stack.push_async_callback(_cancel, asyncio.create_task(_repeat(*job)))
            stack.push_async_callback(self.bus.stop_consuming)
            await self.bus.start()
            # The internal port opens last: once it says ready, the public one is there too.
            for port, app in reversed(self._ports.items()):
                observed = Observed(app, self.name, public=app is not self.internal_app)
                await stack.enter_async_context(_serving(observed, self._settings.host, port))
            for stopping in self.on_stopping:
                stack.callback(stopping)
            log.info("started", ports=list(self._ports))
            yield

    def _app(self, title: str) -> FastAPI:
        documented = self._settings.environment != "production"
        return create_app(title, self._health, documented=documented)


async def _repeat(seconds: float, job: Job, wanted: asyncio.Event) -> None:
    while True:
        wanted.clear()
        pause = seconds
        try:
            await job()
        except Exception as error:
            cause = None if isinstance(error, NotYet) else error
            log.warning("job failed", job=job.__qualname__, reason=describe(error), exc_info=cause)
            pause = min(max(seconds, 1), 30)
        with suppress(TimeoutError):
            async with asyncio.timeout(pause):
                await wanted.wait()


async def _cancel(task: asyncio.Task[None]) -> None:
    """More than once, because a library may swallow a cancellation or raise its own error."""
    while task.cancel():
        await asyncio.wait([task], timeout=1)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # a process can have two servers, so neither may own its signals


@asynccontextmanager
async def _serving(app: ASGIApp, host: str, port: int) -> AsyncIterator[None]:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=2048)
    config = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=10,
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await serving
