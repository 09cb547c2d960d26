"""A stack of its own, for commands that must not touch a shop's data."""

import os
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from countersign_cli.client import Stack
from countersign_cli.home import Home, read_json
from countersign_cli.stack.child import Child
from countersign_cli.stack.ports import free_port, why_unusable

# They say where downloads are, and nothing about any shop.
_KEPT = (
    "COUNTERSIGN_CACHE_DIR",
    "COUNTERSIGN_CLASSIFIER_EMBEDDING_FOLDER",
    "COUNTERSIGN_CONDA_CHANNEL",
    "COUNTERSIGN_EMBEDDING_",
    "COUNTERSIGN_SECOND_OPINION",
)


@dataclass(frozen=True)
class Scratch:
    home: Home
    stack: Stack
    running: Mapping[str, Any]
    secrets: Mapping[str, str]


@contextmanager
def scratch_stack(
    settings: Mapping[str, str] | None = None, *, rate_limited: bool = False
) -> Iterator[Scratch]:
    """Empty, and with none of the user's keys or settings but those given."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it is cleaned up then too
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(_KEPT) or not name.startswith(("COUNTERSIGN_", "ANTHROPIC_", "OTEL_"))
    }
    port = next(port for port in iter(free_port, None) if not why_unusable(port + 1))
    with tempfile.TemporaryDirectory(prefix="countersign-") as folder:
        home = Home(Path(folder) / "home")
        ours = {"COUNTERSIGN_HOME": str(home.path)}
        if not rate_limited:
            ours["COUNTERSIGN_RATE_LIMIT_PER_MINUTE"] = "0"
        up = Child(
            "the scratch stack",
            [sys.executable, "-P", "-m", "countersign_cli", "up", "--empty", "--port", str(port)],
            {**inherited, **(settings or {}), **ours},
            Path(folder) / "up.log",
            home.stack_file.exists,
            orphan_signal=signal.SIGTERM,
        )
        try:
            up.start()
            running, secrets = read_json(home.stack_file), read_json(home.secrets_file)
            yield Scratch(home, Stack.described_by(running, secrets), running, secrets)
        finally:
            up.stop()
