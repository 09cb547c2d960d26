"""Programs that check our deployment files, and need no Docker engine."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from click.testing import CliRunner

from countersign_cli.main import main
from countersign_cli.stack import downloads

ROOT = Path(__file__).parents[2]


def program(name):
    return downloads.from_conda_forge(name, f"{name}-conda-forge") / "bin" / name


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def deploy(action, folder):
    return CliRunner().invoke(main, ["deploy", action, str(folder)], catch_exceptions=False)


def initialised(folder, settings=""):
    """A copy of deploy/, with secrets of its own."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "deploy" / "compose.yaml", folder)
    (folder / "settings.env").write_text(settings)
    done = deploy("init", folder)
    assert done.exit_code == 0, done.output
    return folder


def containers(folder):
    """Each container as Compose itself resolves it."""
    arguments = ("--profile", "tools", "config", "--format", "json")
    printed = output_of(program("docker-compose"), *arguments, cwd=folder, env={"PATH": os.defpath})
    return json.loads(printed.replace("$$", "$"))["services"]
