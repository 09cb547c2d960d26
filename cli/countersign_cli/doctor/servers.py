"""Checks a home whose stack is not running. Nothing is fetched or started."""

import os
from collections.abc import Iterator

import click

from countersign_cli.doctor.findings import Finding
from countersign_cli.home import Home
from countersign_cli.stack import nats_server, postgres_server


def check_servers(home: Home) -> Iterator[Finding]:
    for name, found in (
        ("nats", nats_server.find()),
        ("postgres", postgres_server.find(home.path / "postgres")),
    ):
        if found:
            yield Finding("ok", name, f"Found at {found}.")
        else:
            yield Finding("note", name, "Not found, so `countersign up` will fetch it.")
    nearest = next(folder for folder in (home.path, *home.path.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        detail = f"{click.format_filename(nearest)} is not a folder that you can write to."
        yield Finding("wrong", "home", detail, "Set COUNTERSIGN_HOME to another.")
