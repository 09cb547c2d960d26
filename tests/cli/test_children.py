import signal
import sys

import psutil
import pytest

from countersign_cli.stack import child as child_module
from countersign_cli.stack.child import Child, stop_together
from countersign_cli.stack.supervisor import Supervisor
from tests.support.local_stack import is_alive, wait_for


@pytest.fixture
def child_running(tmp_path):
    """Makes a child that is ready once it has printed something."""
    log, made = tmp_path / "child.log", []

    def make(code):
        command = [sys.executable, "-uc", f"import os, signal, time\n{code}\ntime.sleep(60)"]
        made.append(Child("child", command, {}, log, lambda: log.stat().st_size > 0))
        return made[-1]

    yield make
    stop_together(made, seconds=0)


def test_a_child_that_ignores_the_request_to_stop_is_killed(child_running):
    child = child_running("signal.signal(signal.SIGTERM, signal.SIG_IGN); print()")
    child.start()

    stop_together([child], seconds=0.2)

    assert child.ending == "was killed by signal 9"


def test_what_a_killed_child_left_behind_is_ended_before_it_starts_again(child_running):
    child = child_running("os.fork() or (os.setsid(), print())")
    child.start()
    process = psutil.Process(child.pid)
    [backend] = process.children()
    child.note_descendants()
    process.send_signal(signal.SIGKILL)
    wait_for(lambda: not child.pid)

    child.command = ["/bin/sleep", "60"]
    child.spawn()

    wait_for(lambda: not is_alive(backend), 10)


def test_a_long_log_is_set_aside(child_running, monkeypatch):
    monkeypatch.setattr(child_module, "LOG_LIMIT_BYTES", 100)
    child = child_running("os.write(1, b'x' * 200)")
    child.start()

    child.trim_log()

    assert child.log.read_text() == ""
    assert child.log.with_suffix(".log.1").read_text() == "x" * 200


def test_a_new_supervisor_ends_the_children_of_one_that_was_killed(child_running, tmp_path):
    child = child_running("print()")
    Supervisor(tmp_path / "children.json", print).start([child])

    Supervisor(tmp_path / "children.json", print).end_leftovers()

    assert child.pid is None


def test_a_stranger_that_now_has_a_leftover_s_id_is_left_alone(child_running, tmp_path):
    stranger = child_running("print()")
    stranger.start()
    (tmp_path / "children.json").write_text(f'{{"{stranger.pid}": [1000.0, 9]}}')

    Supervisor(tmp_path / "children.json", print).end_leftovers()

    assert stranger.pid
