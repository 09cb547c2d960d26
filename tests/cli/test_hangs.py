import os
import signal
import sys

import psutil
import pytest

from countersign_cli.stack.child import Child, stop_together
from countersign_cli.stack.hangs import IDLE_CHECKS, SILENT_CHECKS, HangDetector
from tests.support.local_stack import wait_for

PROGRAMS = {
    psutil.STATUS_SLEEPING: ["/bin/sleep", "60"],
    psutil.STATUS_STOPPED: ["/bin/sleep", "60"],
    psutil.STATUS_RUNNING: [sys.executable, "-c", "while True: pass"],
}


@pytest.fixture
def child_that_is(tmp_path):
    made = []

    def make(status, answers):
        made.append(child := Child("child", PROGRAMS[status], {}, tmp_path / "log", answers))
        child.spawn()
        if status == psutil.STATUS_STOPPED:
            os.kill(child.pid, signal.SIGSTOP)
        wait_for(lambda: psutil.Process(child.pid).status() == status)
        return child

    yield make
    stop_together(made, seconds=0)


def checks_until_hung(detector):
    return next((count for count in range(1, 2 * SILENT_CHECKS) if detector.check()), None)


@pytest.mark.parametrize(
    ("status", "has_answered", "checks"),
    [
        pytest.param(psutil.STATUS_STOPPED, True, IDLE_CHECKS, id="stopped"),
        pytest.param(psutil.STATUS_STOPPED, False, IDLE_CHECKS, id="stopped while starting"),
        pytest.param(psutil.STATUS_SLEEPING, True, IDLE_CHECKS, id="deadlocked"),
        pytest.param(psutil.STATUS_SLEEPING, False, SILENT_CHECKS, id="slow to start"),
        pytest.param(psutil.STATUS_RUNNING, True, SILENT_CHECKS, id="busy"),
    ],
)
def test_a_silent_child_gets_long_only_while_it_starts_or_works(
    child_that_is, status, has_answered, checks
):
    child = child_that_is(status, answers=lambda: False)

    assert checks_until_hung(HangDetector(child, has_answered=has_answered)) == checks


def test_a_child_that_answers_now_and_then_is_never_hung(child_that_is):
    answers = iter(([False] * (IDLE_CHECKS - 1) + [True]) * SILENT_CHECKS)
    child = child_that_is(psutil.STATUS_SLEEPING, answers=lambda: next(answers))

    assert checks_until_hung(HangDetector(child, has_answered=True)) is None
