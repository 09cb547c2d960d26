"""`countersign up` and its commands, run as a user runs them."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from countersign_cli.stack.ports import free_port, why_unusable

PROGRAM = Path(sys.executable).with_name("countersign")


def wait_for(probe, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, f"{probe.__qualname__} is still {found!r}"
        time.sleep(0.1)
    return found


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class LocalStack:
    def __init__(self, folder, **settings):
        self.folder, self.home, self.process = folder, folder / "home", None
        self.environment = {**os.environ, "COUNTERSIGN_HOME": str(self.home), **settings}
        self.port = next(port for port in iter(free_port, None) if not why_unusable(port + 1))

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    @property
    def info(self):
        return json.loads((self.home / "stack.json").read_text())

    @property
    def printed(self):
        return (self.folder / "up.log").read_text()

    def start(self, *flags):
        with (self.folder / "up.log").open("w") as log:
            self.process = subprocess.Popen(
                [PROGRAM, "up", "--port", str(self.port), *flags],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        wait_for(lambda: "is ready. Ctrl-C" in self.printed or not self.running, 300)
        assert self.running, self.printed

    def stop(self, how=signal.SIGTERM):
        if self.running:
            self.process.send_signal(how)
            try:
                self.process.wait(60)
            finally:
                self.process.kill()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def run(self, *arguments, **settings):
        return subprocess.run(
            [PROGRAM, *arguments],
            env=self.environment | settings,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def rows(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def refusal(self, *arguments, **settings):
        """The message of a command that must fail, and without a traceback."""
        done = self.run(*arguments, **settings)
        assert done.returncode != 0, done.stdout
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr
