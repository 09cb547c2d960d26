"""Finds or fetches Postgres, and makes a cluster that takes passwords on loopback only."""

import os
import pwd
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click
import psycopg

from countersign_cli.stack import downloads
from countersign_cli.stack.child import Child
from countersign_cli.stack.ports import LOOPBACK

ADMIN = "postgres"
OLDEST_MAJOR = 14
FETCHED_MAJOR = 17

_ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C"}
_USUAL_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def find(data: Path) -> Path | None:
    """The folder of its programs. Existing data can be read only by the version that wrote it."""
    needed = _written_by(data)
    for programs in _candidates():
        major = _major_version(programs)
        if major and (major == needed if needed else major >= OLDEST_MAJOR):
            return programs
    return None


def find_or_fetch(data: Path, report: downloads.Report) -> Path:
    return find(data) or fetch(_written_by(data) or FETCHED_MAJOR, report)


def fetch(major: int, report: downloads.Report) -> Path:
    report(f"Fetching Postgres {major} from conda-forge (first start only)")
    try:
        programs = downloads.from_conda_forge(f"postgresql {major}.*", f"postgres-{major}") / "bin"
    except downloads.DownloadFailed as error:
        raise click.ClickException(
            f"This stack needs Postgres {major}, which is not installed and could not be "
            f"downloaded.\n  conda-forge: {error}\n"
            "Check the network and try again, or install it and put its `postgres` on PATH."
        ) from None
    if not _major_version(programs):
        raise click.ClickException(
            f"{programs}/postgres cannot be run. Set COUNTERSIGN_CACHE_DIR to a folder that "
            "allows programs and that every user can enter: Postgres never runs as root."
        )
    return programs


def url(port: int, user: str, password: str, database: str) -> str:
    return f"postgresql://{user}:{password}@{LOOPBACK}:{port}/{database}"


def configure(
    programs: Path,
    data: Path,
    port: int,
    admin_password: str,
    log: Path,
    tuning: Mapping[str, str] | None = None,
) -> Child:
    if not (data / "PG_VERSION").exists():
        _create_cluster(programs, data)
    # At every start, so that losing the secrets file does not lock the data away.
    _set_admin_password(programs, data, admin_password)
    path, options = _hand_over(data)
    settings = {
        "listen_addresses": LOOPBACK,
        "port": str(port),
        "unix_socket_directories": "",
        "max_connections": "200",
        # An error's detail and statement can quote a customer's row.
        "log_error_verbosity": "terse",
        "log_min_error_statement": "panic",
        "log_checkpoints": "off",
        **(tuning or {}),
    }
    flags = [f"--{name}={value}" for name, value in settings.items()]
    return Child(
        "postgres",
        [programs / "postgres", "-D", path, *flags],
        _ENVIRONMENT,
        log,
        lambda: accepts_connections(port),
        # While it recovers from a crash, it answers only to refuse.
        lambda: _ping(port) != psycopg.pq.Ping.NO_RESPONSE,
        # SIGTERM would wait for every client to leave.
        stop_signal=signal.SIGINT,
        orphan_signal=signal.SIGINT,
        popen_options=options,
    )


def _written_by(data: Path) -> int | None:
    version_file = data / "PG_VERSION"
    return int(version_file.read_text()) if version_file.exists() else None


def _candidates() -> Iterator[Path]:
    for folder in os.get_exec_path():
        if program := shutil.which("postgres", path=folder):
            yield Path(program).resolve().parent
    for pattern in _USUAL_PLACES:
        yield from sorted(Path("/").glob(pattern), reverse=True)
    for download in downloads.fetched("postgres-*"):
        yield download / "bin"


def _major_version(programs: Path) -> int | None:
    """None unless it is a whole server, and the account that would run it can."""
    try:
        done = subprocess.run(
            [programs / "initdb", "--version"],
            capture_output=True,
            text=True,
            env=_ENVIRONMENT,
            **_unprivileged(),
        )
    except OSError:
        return None
    version = re.search(r"\(PostgreSQL\) (\d+)", done.stdout)
    return int(version[1]) if version and (programs / "postgres").exists() else None


def _create_cluster(programs: Path, data: Path) -> None:
    """Built aside and then renamed, so that an interrupted start leaves no half of one."""
    draft = data.with_name(f"{data.name}.new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700, parents=True)
    flags = [f"--username={ADMIN}", "--auth=reject", "--encoding=UTF8", "--locale=C"]
    _run_on(draft, [programs / "initdb", *flags])
    (draft / "pg_hba.conf").write_text(f"host all all {LOOPBACK}/32 scram-sha-256\n")
    draft.replace(data)


def _set_admin_password(programs: Path, data: Path, password: str) -> None:
    """In single-user mode, so that the password is in no file and on no command line."""
    script = f"ALTER ROLE {ADMIN} PASSWORD '{password}'\n"
    _run_on(data, [programs / "postgres", "--single", "--exit_on_error=on", "template1"], script)


def _run_on(data: Path, command: list[str | Path], script: str = "") -> None:
    path, options = _hand_over(data)
    try:
        done = subprocess.run(
            command,
            input=script,
            capture_output=True,
            text=True,
            env={**_ENVIRONMENT, "PGDATA": path},
            **options,
        )
    finally:
        for handle in options.get("pass_fds", ()):
            os.close(handle)
    if done.returncode:
        raise click.ClickException(f"Postgres could not set up {data}:\n{done.stderr.strip()}")


def _unprivileged() -> dict[str, Any]:
    """Options for `subprocess`. Postgres refuses to run as root."""
    if os.geteuid() != 0:
        return {"cwd": "/"}
    try:
        account = pwd.getpwnam("postgres")
    except KeyError:
        account = pwd.getpwnam("nobody")
    return {"cwd": "/", "user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def _hand_over(data: Path) -> tuple[str, dict[str, Any]]:
    """The path by which Postgres reaches its folder, and the options to run it with."""
    options = _unprivileged()
    if "user" not in options:
        return str(data), options
    if data.stat().st_uid != options["user"]:
        for path in (*data.rglob("*"), data):
            os.lchown(path, options["user"], options["group"])
    if not Path("/proc/self/fd").is_dir():
        return str(data), options
    # Its account cannot walk through root's private folders, so it inherits this one open.
    handle = os.open(data, os.O_RDONLY | os.O_DIRECTORY)
    return f"/proc/self/fd/{handle}", {**options, "pass_fds": (handle,)}


def accepts_connections(port: int) -> bool:
    return _ping(port) == psycopg.pq.Ping.OK


def _ping(port: int) -> int:
    address = f"host={LOOPBACK} port={port} user={ADMIN} connect_timeout=2"
    return psycopg.pq.PGconn.ping(address.encode())
