"""The folder that holds all of one stack's data."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import click
from platformdirs import user_data_path


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def current(cls) -> Self:
        chosen = os.environ.get("COUNTERSIGN_HOME") or user_data_path("countersign")
        return cls(Path(chosen).expanduser().absolute())

    @property
    def stack_file(self) -> Path:
        """There only while the stack is ready."""
        return self.path / "stack.json"

    @property
    def secrets_file(self) -> Path:
        return self.path / "secrets.json"

    @property
    def demo_file(self) -> Path:
        """There only while this is the demo's home."""
        return self.path / "demo.json"

    @property
    def postgres(self) -> Path:
        return self.path / "postgres"

    @property
    def mailbox(self) -> Path:
        return self.path / "mailbox"

    @property
    def logs(self) -> Path:
        return self.path / "logs"


def read_json(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError:
        content = None
    if not isinstance(content, dict):
        raise click.ClickException(f"{path} is damaged. Restore it from a backup, or delete it.")
    return content


def write_private(path: Path, text: str) -> None:
    """Only the owner can read it, and no reader ever sees half of it."""
    draft = path.with_name(f".{path.name}.new")
    with open(draft, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
