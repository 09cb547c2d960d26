"""The life of a local stack, from an empty folder to the last child's exit."""

import errno
import json
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NoReturn

import click
import filelock

from countersign_cli.client import Stack
from countersign_cli.demo import homes, seeding
from countersign_cli.home import Home, read_json, write_private
from countersign_cli.stack import (
    jaeger_server,
    local_mailbox,
    nats_server,
    postgres_server,
    setup,
    welcome,
)
from countersign_cli.stack.child import Child, wait_until_ready
from countersign_cli.stack.jaeger_server import Jaeger
from countersign_cli.stack.model_download import ensuring_models
from countersign_cli.stack.ports import serves, why_unusable
from countersign_cli.stack.supervisor import Supervisor
from countersign_cli.stack.wiring import Wiring, load_secrets
from countersign_contracts.topology import APPROVALS, GATEWAY, ServiceName

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run(home: Home, port: int, *, demo: bool) -> None:
    """Returns when a signal has stopped the stack."""
    # libpq would apply settings that are meant for the user's own databases to ours.
    for name in [name for name in os.environ if name.startswith("PG")]:
        del os.environ[name]
    _interrupt_on_stop_signals()
    with ExitStack() as cleanup:
        cleanup.enter_context(_sole_use_of(home))
        supervisor = Supervisor(home.path / "children.json", _report)
        try:
            home.stack_file.unlink(missing_ok=True)
            supervisor.end_leftovers()
            _serve(home, port, demo, supervisor)
        except KeyboardInterrupt:
            _report("Stopping")
        finally:
            _ignore_stop_signals()
            cleanup.callback(supervisor.stop)
            home.stack_file.unlink(missing_ok=True)
    _report(f"Stopped. The data is kept in {home.path}")


def _serve(home: Home, port: int, demo: bool, supervisor: Supervisor) -> NoReturn:
    _require_free(port)
    _report(f"Starting Countersign in {home.path}")
    if demo:
        homes.claim_if_new(home)
    elif home.demo_file.exists():
        homes.release(home)
        _report("This is no longer a demo home.")
    wiring = Wiring.on_free_ports(load_secrets(home), port, _refunds_port(port))
    jaeger_wanted = jaeger_server.is_wanted(os.environ)
    nats, postgres = _servers(home, wiring)
    jaeger = _begin_jaeger(home, wiring, supervisor) if jaeger_wanted else None
    with ensuring_models():
        supervisor.start([nats, postgres])
        supervisor.after_restart[nats] = lambda: setup.provision_broker(wiring)
        setup.provision_broker(wiring)
        setup.migrate_databases(wiring)
    demo = demo and _is_still_the_demo(home, wiring)
    jaeger = jaeger and _once_ready(jaeger, supervisor)
    inherited = {**os.environ, **(jaeger.settings if jaeger else {})}
    if catches_mail := local_mailbox.is_wanted(os.environ, demo=demo):
        taken = (*wiring.public_ports.values(), *wiring.internal_ports.values())
        inherited |= local_mailbox.start(home.mailbox, taken, _report)
    supervisor.start([_service(service, home, wiring, inherited, demo) for service in ServiceName])

    def description() -> dict[str, Any]:
        return {
            "gateway_url": wiring.public_url(GATEWAY),
            "approvals_url": wiring.public_url(APPROVALS),
            "jaeger_url": jaeger.url if jaeger else None,
            "internal_urls": {service: wiring.internal_url(service) for service in ServiceName},
            "ports": {"nats": wiring.nats_port, "postgres": wiring.postgres_port},
            "supervisor_pid": os.getpid(),
            "pids": supervisor.pids,
        }

    def write_stack_file() -> None:
        write_private(home.stack_file, json.dumps(description(), indent=2) + "\n")

    stack = Stack.described_by(description(), wiring.secrets)
    tour = _open_demo(stack, home) if demo else None
    write_stack_file()
    if jaeger:
        _report(f"  traces are at {jaeger.url}")
    _report(welcome.message(stack, home, tour, catches_mail=catches_mail))
    supervisor.watch(on_change=write_stack_file)


def _is_still_the_demo(home: Home, wiring: Wiring) -> bool:
    """Forgetting --empty must not replace a shop's policy, or let a demo login approve."""
    if reason := homes.why_not_the_demo(home, lambda name: wiring.postgres_url(name, name)):
        homes.release(home)
        _report(
            f"This home {reason}, so it starts without the demo. "
            "To see the demo, set COUNTERSIGN_HOME to a new folder."
        )
        return False
    homes.note(home, created_as_demo=True)
    return True


def _open_demo(stack: Stack, home: Home) -> seeding.Tour:
    try:
        return seeding.prepare(stack, home, _report)
    except click.ClickException as error:
        raise click.ClickException(
            f"The demo shop could not be opened: {error.message}\n"
            f"The services' logs are in {home.logs}. `countersign up --empty` starts without it."
        ) from error


def _servers(home: Home, wiring: Wiring) -> tuple[Child, Child]:
    nats = nats_server.configure(
        nats_server.find_or_fetch(_report),
        home.path / "nats",
        wiring.nats_port,
        wiring.nats_passwords,
        home.logs / "nats.log",
    )
    data = home.postgres
    postgres = postgres_server.configure(
        postgres_server.find_or_fetch(data, _report),
        data,
        wiring.postgres_port,
        wiring.postgres_password(postgres_server.ADMIN),
        home.logs / "postgres.log",
    )
    return nats, postgres


def _begin_jaeger(home: Home, wiring: Wiring, supervisor: Supervisor) -> Jaeger | None:
    """It starts while the other servers do, so it adds nothing to the wait."""
    if not (program := jaeger_server.find_or_fetch(_report)):
        return None
    taken = (*wiring.public_ports.values(), *wiring.internal_ports.values())
    jaeger = jaeger_server.configure(program, home.logs / "jaeger.log", taken)
    try:
        supervisor.begin([jaeger.child])
    except OSError as error:
        _report(f"Carrying on without Jaeger: {program}: {error.strerror}")
        supervisor.give_up_on(jaeger.child)
        return None
    return jaeger


def _once_ready(jaeger: Jaeger, supervisor: Supervisor) -> Jaeger | None:
    try:
        wait_until_ready([jaeger.child], _report, seconds=10)
    except click.ClickException as error:
        _report(f"Carrying on without Jaeger: {error.message}")
        supervisor.give_up_on(jaeger.child)
        return None
    return jaeger


def _service(
    service: ServiceName, home: Home, wiring: Wiring, inherited: Mapping[str, str], demo: bool
) -> Child:
    return Child(
        service.value,
        # -P keeps files in the user's current folder from shadowing our imports.
        [sys.executable, "-P", "-m", f"countersign_{service}"],
        wiring.environment(service, inherited, demo=demo),
        home.logs / f"{service}.log",
        lambda: serves(wiring.internal_ports[service], "/readyz"),
        # Not its readiness: a service that only lacks a server gains nothing by a restart.
        lambda: serves(wiring.internal_ports[service], "/healthz"),
    )


def _require_free(gateway_port: int) -> None:
    for service, port in ((GATEWAY, gateway_port), (APPROVALS, gateway_port + 1)):
        if error := why_unusable(port):
            busy = error.errno == errno.EADDRINUSE
            trouble = "is in use. Stop what listens there, or" if busy else "is not allowed;"
            raise click.ClickException(
                f"Port {port}, for the {service} service, {trouble} choose another pair with "
                "`countersign up --port N` (or `make up ARGS='--port N'`), which uses N and N+1."
            )


def _refunds_port(gateway_port: int) -> int | None:
    """A shop's pushes and Stripe's webhooks need an address that does not change."""
    if not (given := os.environ.get("COUNTERSIGN_REFUNDS_PORT")):
        return None
    port = int(given) if given.isdecimal() else 0
    if not 0 < port < 65536 or port - gateway_port in (0, 1) or why_unusable(port):
        raise click.ClickException(f"COUNTERSIGN_REFUNDS_PORT: {given} is not a free port.")
    return port


@contextmanager
def _sole_use_of(home: Home) -> Iterator[None]:
    lock = filelock.FileLock(home.path / "up.lock", timeout=0)
    try:
        home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        running = read_json(home.stack_file)
        state = (
            f"running at {running['gateway_url']} (process {running['supervisor_pid']})"
            if running
            else "running, and is starting or stopping"
        )
        raise click.ClickException(
            f"`countersign up` for {home.path} is already {state}. Use that stack, stop it "
            "first, or set COUNTERSIGN_HOME to another folder for a second one."
        ) from None
    except OSError as error:
        raise click.ClickException(
            f"{home.path} cannot be the home folder: {error.strerror}. "
            "Set COUNTERSIGN_HOME to a folder that you can write to."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _interrupt_on_stop_signals() -> None:
    def interrupt(*_: object) -> None:
        _ignore_stop_signals()
        raise KeyboardInterrupt

    under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    for number in _STOP_SIGNALS:
        if not (number is signal.SIGHUP and under_nohup):
            signal.signal(number, interrupt)


def _ignore_stop_signals() -> None:
    """A second Ctrl-C would cut the clean-up short."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _report(text: str) -> None:
    with suppress(OSError):  # the terminal may be gone
        click.echo(text)
