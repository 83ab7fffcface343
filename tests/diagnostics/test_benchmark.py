import json
import subprocess
import sys

import pytest

from card_envs.diagnostics.speed import clock
from card_envs.diagnostics.speed.ours import MEASURES
from card_envs.training.cli import main


def test_cases_take_turns_and_ratios_follow_from_the_rates(monkeypatch):
    now, order = [0.0], []
    monkeypatch.setattr(clock.time, "perf_counter", lambda: now[0])

    def taking(name, durations):
        durations = iter([1, 1, *durations])  # the first two warm up

        def work():
            order.append(name)
            now[0] += next(durations)
            return 100, 1

        return lambda: work

    cases = [
        clock.Case("peer", "tables", taking("peer", [10, 20, 50])),
        clock.Case("ours", "tables", taking("ours", [1, 2, 1]), against="peer"),
        clock.Case("ours", "threads", taking("threads", [0.5, 0.5, 2]), against="tables"),
    ]
    peer, ours, threads = clock.time_in_turns(cases, rounds=3, seconds=0.5)
    assert order[6:] == ["peer", "ours", "threads"] * 3
    assert (peer.rate, peer.spread, peer.ratio) == (5, (2, 10), None)
    assert (ours.rate, ours.spread, ours.ratio) == (100, (50, 100), 20)
    assert (threads.against, threads.ratio) == ("tables", 2)


def test_the_command_prints_a_table(capsys):
    assert main(["benchmark", "traffic", "--only=tables,aec", "--seconds=.01", "--no-peers"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[:2] for line in lines[2:4]] == [["tables", "traffic"], ["aec", "traffic"]]


def test_an_unknown_measure_is_named(capsys):
    assert main(["benchmark", "--only=tabels"]) == 2
    assert "Did you mean 'tables'?" in capsys.readouterr().err


@pytest.mark.integration
def test_every_measure_and_peer_runs():
    command = [sys.executable, "-m", "card_envs.training.cli", "benchmark", "jack_change_it"]
    done = subprocess.run([*command, "--rounds=1", "--seconds=.01", "--json"], capture_output=True)
    assert done.returncode == 0, done.stderr
    timings = json.loads(done.stdout)["timings"]
    ours = {
        each["measure"]: each["against"] for each in timings if each["subject"] == "jack_change_it"
    }
    assert ours == {measure: against for measure, (_, against) in MEASURES.items()}
    assert {"RLCard uno", "Pgx kuhn_poker"} < {each["subject"] for each in timings}


@pytest.mark.integration
def test_scaling_times_and_scores_whole_runs(capsys):
    assert main(["benchmark", "jack_change_it", "--scaling=100k", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    (run,) = found["scaling"]
    assert found["workers"] == 2
    assert all(run[f"seconds_{way}"] > 0 for way in ("alone", "together", "apart"))
    assert 0.5 < run["score_together"] != run["score_alone"] > 0.5
