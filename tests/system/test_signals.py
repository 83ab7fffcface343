"""Told to stop by any signal, a command saves and leaves, and so do its workers."""

import io
import os
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from card_envs.records import read_records
from card_envs.system.signals import SIGNALS, Interrupted, defer_signals, raise_on_signals
from card_envs.training.parallel import local
from tests import players
from tests.processes import start, wait_for

DUEL = "jack_change_it --players 2"
every_signal = pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)


@contextmanager
def handled_by(number, handler):
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)


@every_signal
def test_a_deferred_stop_waits_for_the_save_and_then_has_its_usual_effect(number):
    events = []

    def work():
        with defer_signals() as told:
            signal.raise_signal(number)
            signal.raise_signal(signal.SIGTERM)
            events.append(told.is_set())

    with handled_by(number, lambda *_: events.append("usual")), pytest.raises(Interrupted):
        work()
    assert events == [True, "usual"]


def test_a_second_ctrl_c_does_not_wait():
    with raise_on_signals(), pytest.raises(Interrupted), defer_signals():  # noqa: PT012
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        pytest.fail("It went on.")


def test_under_nohup_a_hang_up_is_no_stop():
    with handled_by(signal.SIGHUP, signal.SIG_IGN), raise_on_signals(), defer_signals() as told:
        signal.raise_signal(signal.SIGHUP)
    assert not told.is_set()


def test_a_stop_that_lands_in_a_finalizer_is_not_lost():
    class Doomed:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    def work():
        Doomed()
        wait_for(lambda: False, patience=30)

    with raise_on_signals(), pytest.raises(Interrupted):
        work()


@every_signal
def test_play_saves_the_game(cli, monkeypatch, number):
    class Keyboard(io.StringIO):
        def readline(self):
            line = super().readline()
            if not line:
                assert next(read_records("game")).actions  # even a kill would lose nothing
                Path("game").unlink()
                signal.raise_signal(number)
            return line

    monkeypatch.setattr("sys.stdin", Keyboard("1\n"))
    before = signal.getsignal(number)
    assert cli(f"play {DUEL} --opponent random --save game --seed 0")[0] == 128 + number
    assert next(read_records("game")).actions
    assert signal.getsignal(number) == before


@every_signal
def test_an_evaluation_keeps_its_records(cli, monkeypatch, number):
    agent = players.Fragile(50, lambda _: signal.raise_signal(number))
    monkeypatch.setattr(players, "told", agent, raising=False)
    line = f"evaluate {DUEL} --agent tests.players:told --record games"
    assert cli(line) == (128 + number, "", ["card-envs: interrupted"])
    assert len(list(read_records("games"))) == 40
    assert list(Path().iterdir()) == [Path("games")]


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    monkeypatch.setattr(local, "sys", type("Windows", (), {"platform": "win32"}))
    with local.on_processes(100) as (_, ahead):
        assert ahead == 61 * local.AHEAD


def stuck(observation):
    Path(os.environ["WORKERS"], str(os.getpid())).touch()
    time.sleep(3600)


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.integration
@pytest.mark.parametrize(
    ("number", "where"),
    [(signal.SIGINT, "--workers 2"), (signal.SIGKILL, "--workers 2"), (signal.SIGTERM, "--ray")],
)
def test_workers_leave_with_their_parent_even_if_they_are_stuck(tmp_path, number, where):
    line = f"evaluate {DUEL} --agent {__name__}:stuck {where}".split()
    code = f"import sys, card_envs.training.cli as cli; sys.exit(cli.main({line}))"
    parent = start(code, WORKERS=tmp_path)
    try:
        wait_for(lambda: any(tmp_path.iterdir()))
        parent.send_signal(number)
        _, errors = parent.communicate(timeout=120)
    finally:
        parent.kill()
    wait_for(lambda: not any(is_running(file.name) for file in tmp_path.iterdir()))
    assert parent.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert "Traceback" not in errors
