"""One process that the stack runs."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import psutil

LOG_LIMIT_BYTES = 5 * 1024 * 1024
REMINDER_SECONDS = 15
_PR_SET_PDEATHSIG = 1


@dataclass(eq=False)
class Child:
    name: str
    command: Sequence[str | Path]
    environment: Mapping[str, str] = field(repr=False)
    log: Path
    is_ready: Callable[[], bool]
    answers: Callable[[], bool] | None = None
    """Whether it responds at all, where that is less than being ready."""
    stop_signal: signal.Signals = signal.SIGTERM
    orphan_signal: signal.Signals = signal.SIGKILL
    """What Linux sends it if we die first."""
    popen_options: Mapping[str, Any] = field(default_factory=dict)

    _process: subprocess.Popen[bytes] | None = field(default=None, init=False)
    _descendants: list[psutil.Process] = field(default_factory=list, init=False)
    _log_start: int = field(default=0, init=False)

    @property
    def pid(self) -> int | None:
        """None unless it is running."""
        return self._process.pid if self._process and self._process.poll() is None else None

    @property
    def ending(self) -> str:
        code = self._process.returncode if self._process else 0
        return f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"

    def spawn(self) -> None:
        """Call it from the main thread: Linux ties the child's life to the calling thread's."""
        self._end_descendants()
        self.log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self._process = subprocess.Popen(
                self.command,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Out of reach of the terminal's Ctrl-C, so that children stop in order.
                start_new_session=True,
                preexec_fn=dying_with_us(self.orphan_signal),
                **self.popen_options,
            )

    def start(self) -> None:
        """Returns once it is ready."""
        self.spawn()
        wait_until_ready([self])

    def ask_to_stop(self) -> None:
        if self._process and self.pid:
            self.note_descendants()
            self._process.send_signal(self.stop_signal)
            self._process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        self.note_descendants()
        self.wait_or_kill(deadline=0)

    def wait_or_kill(self, deadline: float) -> None:
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(deadline - time.monotonic(), 0))
            self._process.kill()
            self._process.wait()
        self._end_descendants()

    def stop(self) -> None:
        stop_together([self])

    def note_descendants(self) -> None:
        """Postgres's backends leave its process group, and cannot be traced once it is dead."""
        if pid := self.pid:
            with suppress(psutil.Error):
                found = psutil.Process(pid).children(recursive=True)
                if self.pid:
                    self._descendants = found

    def trim_log(self) -> None:
        """Copies and truncates, because the child keeps the file open."""
        with suppress(OSError):
            if self.log.stat().st_size > LOG_LIMIT_BYTES:
                shutil.copyfile(self.log, f"{self.log}.1")
                os.truncate(self.log, 0)
                self._log_start = 0

    def failure(self, what: str) -> click.ClickException:
        written = self.log.read_bytes()[self._log_start :].decode(errors="replace")
        last_lines = "".join(f"\n  {line[:500]}" for line in written.splitlines()[-12:])
        return click.ClickException(f"{self.name} {what}. The end of {self.log}:{last_lines}")

    def _end_descendants(self) -> None:
        for descendant in self._descendants:
            with suppress(psutil.Error):
                descendant.kill()
        self._descendants = []


def wait_until_ready(
    children: Sequence[Child], report: Callable[[str], None] = lambda _: None, seconds: float = 600
) -> None:
    deadline, waiting = time.monotonic() + seconds, list(children)
    reminder_at = time.monotonic() + REMINDER_SECONDS
    while True:
        for child in children:
            if not child.pid:
                raise child.failure(f"{child.ending} while starting")
            if child in waiting and child.is_ready():
                waiting.remove(child)
                report(f"  {child.name} is ready")
        if not waiting:
            return
        if time.monotonic() > deadline:
            raise waiting[0].failure(f"was not ready after {seconds:.0f} s")
        if time.monotonic() > reminder_at:
            reminder_at += REMINDER_SECONDS
            names = ", ".join(child.name for child in waiting)
            report(f"  waiting for {names} (a first start takes longest)")
        time.sleep(0.05)


def stop_together(children: Sequence[Child], seconds: float = 15) -> None:
    deadline = time.monotonic() + seconds
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.wait_or_kill(deadline)


def dying_with_us(number: signal.Signals = signal.SIGKILL) -> Callable[[], None] | None:
    """A `preexec_fn` that has Linux signal the child when we die, however we do."""
    if sys.platform != "linux":
        return None
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def arrange() -> None:
        prctl(_PR_SET_PDEATHSIG, int(number))
        if os.getppid() != parent:
            os._exit(1)

    return arrange
