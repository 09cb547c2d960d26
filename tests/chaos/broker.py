"""Chooses the NATS server to break."""

import subprocess

import click

from countersign_cli.stack import downloads, nats_server

NEWER_DEBIAN = "forky"


def program_for(nodes, report):
    """The usual one, unless that is 2.9, whose clusters lose events (docs/faults.md)."""
    program = nats_server.find_or_fetch(report)
    if nodes == 1 or " v2.9." not in version_of(program):
        return program
    try:
        folder = downloads.from_debian(nats_server.PROGRAM, "cluster-nats", NEWER_DEBIAN)
        program = folder / "usr/sbin" / nats_server.PROGRAM
        version_of(program)  # it may need a newer C library than this machine's
    except (downloads.DownloadFailed, OSError, subprocess.CalledProcessError) as error:
        raise click.ClickException(
            f"A cluster needs a newer NATS than 2.9, and Debian {NEWER_DEBIAN}'s could not be "
            f"had ({error}). Put one on PATH, or pass --nodes 1."
        ) from None
    return program


def version_of(program):
    return subprocess.check_output([program, "-v"], text=True).strip()
