"""Keeps the stack's children running, and stops them in order."""

import json
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import psutil

from countersign_cli.home import read_json, write_private
from countersign_cli.stack.child import Child, stop_together, wait_until_ready
from countersign_cli.stack.downloads import Report
from countersign_cli.stack.hangs import CHECK_EVERY_SECONDS, HangDetector
from countersign_runtime.failures import describe

FIRST_DELAY_SECONDS = 0.25
LONGEST_DELAY_SECONDS = 15
# A child that lasted this long had no trouble starting, so its backoff begins again.
STEADY_SECONDS = 20


@dataclass
class _Recovery:
    hangs: HangDetector
    delay: float = FIRST_DELAY_SECONDS
    started_at: float = 0
    due_at: float | None = None
    ready: bool = True


class Supervisor:
    def __init__(self, roster: Path, report: Report) -> None:
        self._roster, self._report = roster, report
        self._tiers: list[Sequence[Child]] = []
        self._children: dict[Child, _Recovery] = {}
        self.after_restart: dict[Child, Callable[[], None]] = {}
        """Run once the child is ready again, and repeated until it succeeds."""

    @property
    def pids(self) -> dict[str, list[int]]:
        pids: dict[str, list[int]] = {child.name: [] for child in self._children}
        for child in self._children:
            if pid := child.pid:
                pids[child.name].append(pid)
        return pids

    def end_leftovers(self) -> None:
        """Ends what a killed `up` left running, or still shutting down, on this home."""
        leftovers = []
        for pid, (created, stop_signal) in read_json(self._roster).items():
            with suppress(psutil.Error):
                process = psutil.Process(int(pid))
                # By now the id may belong to a stranger.
                if abs(process.create_time() - created) < 1:
                    process.send_signal(stop_signal)
                    leftovers.append(process)
        deadline = time.monotonic() + 15
        for process in leftovers:
            with suppress(psutil.Error):
                while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                    time.sleep(0.05)
                process.send_signal(signal.SIGKILL)
        self._roster.unlink(missing_ok=True)

    def start(self, tier: Sequence[Child]) -> None:
        """Starts these side by side and waits for them. They stop before any earlier tier."""
        self.begin(tier)
        wait_until_ready(tier, self._report)

    def begin(self, tier: Sequence[Child]) -> None:
        """Like `start`, without the wait."""
        self._tiers.append(tier)
        for child in tier:
            self._children[child] = _Recovery(HangDetector(child, has_answered=True))
            self._spawn(child)

    def give_up_on(self, child: Child) -> None:
        child.stop()
        del self._children[child]

    def watch(self, on_change: Callable[[], None]) -> NoReturn:
        pids, housekeeping_at = self.pids, 0.0
        while True:
            for child, recovery in self._children.items():
                self._recover(child, recovery)
            if pids != (current := self.pids):
                with suppress(OSError):  # a full disk is no reason to stop; it is tried again
                    on_change()
                    pids = current
            if time.monotonic() > housekeeping_at:
                self._look_after_children()
                housekeeping_at = time.monotonic() + CHECK_EVERY_SECONDS
            time.sleep(0.1)

    def _look_after_children(self) -> None:
        for child, recovery in self._children.items():
            child.trim_log()
            child.note_descendants()
            if child.pid and recovery.hangs.check():
                self._report(f"{child.name} has stopped answering")
                child.kill()

    def stop(self) -> None:
        while self._tiers:
            stop_together(self._tiers.pop())
        self._roster.unlink(missing_ok=True)

    def _recover(self, child: Child, recovery: _Recovery) -> None:
        now = time.monotonic()
        if child.pid:
            if not recovery.ready and child.is_ready():
                self._attempt(child, self._finish_restart)
        elif recovery.due_at is None:
            if now - recovery.started_at > STEADY_SECONDS:
                recovery.delay = FIRST_DELAY_SECONDS
            self._report(
                f"{child.name} {child.ending}; restarting it in {recovery.delay:g} s "
                f"(log: {child.log})"
            )
            recovery.due_at, recovery.ready = now + recovery.delay, False
            recovery.delay = min(2 * recovery.delay, LONGEST_DELAY_SECONDS)
        elif now >= recovery.due_at:
            recovery.due_at, recovery.started_at = None, now
            recovery.hangs = HangDetector(child, has_answered=False)
            self._attempt(child, self._spawn)

    def _finish_restart(self, child: Child) -> None:
        if child in self.after_restart:
            self.after_restart[child]()
        self._children[child].ready = True
        self._report(f"{child.name} is ready again")

    def _attempt(self, child: Child, step: Callable[[Child], None]) -> None:
        try:
            step(child)
        except Exception as error:  # trouble with one child must not end the others
            self._report(f"{child.name} is not back yet: {describe(error)}")
            time.sleep(1)

    def _spawn(self, child: Child) -> None:
        self._children[child].started_at = time.monotonic()
        child.spawn()
        roster = {}
        for each in self._children:
            if pid := each.pid:
                with suppress(psutil.Error):
                    roster[pid] = [psutil.Process(pid).create_time(), each.orphan_signal]
        write_private(self._roster, json.dumps(roster))
