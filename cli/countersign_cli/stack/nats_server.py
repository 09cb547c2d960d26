"""Finds or fetches NATS, and configures it with a user for each service."""

import os
import shutil
import signal
import socket
from collections.abc import Mapping
from pathlib import Path

import click

from countersign_cli.home import write_private
from countersign_cli.stack import downloads
from countersign_cli.stack.child import Child
from countersign_cli.stack.ports import LOOPBACK
from countersign_runtime.bus.broker_setup import authorization_block

PROGRAM = "nats-server"


def find() -> Path | None:
    # Debian installs it in /usr/sbin, which is not on an ordinary user's PATH.
    if installed := shutil.which(PROGRAM) or shutil.which(PROGRAM, path="/usr/sbin"):
        return Path(installed).absolute()
    for folder in downloads.fetched("nats-*"):
        if program := _program_in(folder):
            return program
    return None


def find_or_fetch(report: downloads.Report) -> Path:
    if program := find():
        return program
    reasons = ""
    for source, fetch in (
        ("Debian", downloads.from_debian),
        ("conda-forge", downloads.from_conda_forge),
    ):
        report(f"Fetching NATS from {source} (first start only)")
        try:
            if program := _program_in(fetch(PROGRAM, f"nats-{source.lower()}")):
                return program
            reasons += f"\n  {source}: the package has no {PROGRAM} program"
        except downloads.DownloadFailed as error:
            reasons += f"\n  {source}: {error}"
    raise click.ClickException(
        f"NATS is not installed, and could not be downloaded.{reasons}\n"
        f"Check the network and try again, or put {PROGRAM} 2.9.10 or later on PATH "
        f"(`apt install {PROGRAM}`, `brew install {PROGRAM}`)."
    )


def url(port: int) -> str:
    return f"nats://{LOOPBACK}:{port}"


def configure(
    program: Path, folder: Path, port: int, passwords: Mapping[str, str], log: Path
) -> Child:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    config = folder / "nats.conf"
    write_private(config, f"listen: {LOOPBACK}:{port}\n{authorization_block(passwords)}")
    return Child(
        "nats",
        [program, "--config", config, "--jetstream", "--store_dir", folder],
        {"PATH": os.defpath},
        log,
        lambda: greets(port),
        stop_signal=signal.SIGINT,
        orphan_signal=signal.SIGINT,
    )


def _program_in(folder: Path) -> Path | None:
    places = (folder / place / PROGRAM for place in ("usr/sbin", "usr/bin", "bin"))
    return next((program for program in places if program.exists()), None)


def greets(port: int) -> bool:
    """It takes clients only once JetStream has recovered its streams."""
    try:
        with socket.create_connection((LOOPBACK, port), timeout=1) as connection:
            return connection.recv(4) == b"INFO"
    except OSError:
        return False
