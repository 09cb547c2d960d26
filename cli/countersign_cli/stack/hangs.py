"""Tells a child that hangs from one that is busy, or slow to start.

It counts checks and not seconds, so a machine that slept wakes with its children unharmed.
"""

from contextlib import suppress

import psutil

from countersign_cli.stack.child import Child

CHECK_EVERY_SECONDS = 3
IDLE_CHECKS = 6
"""It is hung after this many in a row at which it neither answered nor worked."""
SILENT_CHECKS = 150
"""Or after this many without an answer, however hard it worked: an endless loop."""
# Between two checks. Less is what the background threads of a deadlocked process use.
_WORKING_CPU_SECONDS = 0.1
_WORKING = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class HangDetector:
    """For one run of one child."""

    def __init__(self, child: Child, *, has_answered: bool) -> None:
        self._child, self._has_answered = child, has_answered
        self._silent = self._idle = 0
        self._cpu_seconds = 0.0

    def check(self) -> bool:
        """True if it is hung."""
        child = self._child
        if (child.answers or child.is_ready)():
            self._has_answered, self._silent, self._idle = True, 0, 0
            return False
        self._silent += 1
        with suppress(psutil.Error):  # it has just died, which the supervisor will see
            self._idle = self._idle + 1 if self._is_idle() else 0
        return self._idle >= IDLE_CHECKS or self._silent >= SILENT_CHECKS

    def _is_idle(self) -> bool:
        if not (pid := self._child.pid):
            return False
        process = psutil.Process(pid)
        status, times = process.status(), process.cpu_times()
        before, self._cpu_seconds = self._cpu_seconds, times.user + times.system
        if status == psutil.STATUS_STOPPED:
            return True
        works = status in _WORKING or self._cpu_seconds - before >= _WORKING_CPU_SECONDS
        # One that is still starting may be waiting for a download or a server.
        return self._has_answered and not works
