"""One run on several processes."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from unittest import mock

import psutil
import pytest

from card_envs.agents import load_agent
from card_envs.agents.networks.weights import load_weights
from card_envs.cli.main import main
from card_envs.training.exploit import exploit
from card_envs.training.parallel import gloo
from card_envs.training.ppo import data_parallel
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.train import train
from tests.processes import ROOT, output, start, wait_for
from tests.training.conftest import flags, small

GAME = "jack_change_it"


def weights_of(folder):
    return (folder / "weights.safetensors").read_bytes()


def steps_of(folder):
    return Checkpoint.load(folder / "checkpoint.safetensors", GAME).steps


def helpers_of(pid):
    children = psutil.Process(pid).children()
    return [each for each in children if "spawn_main" in " ".join(each.cmdline())]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_run_resumes_on_another_number_of_workers(tmp_path):
    settings = small(opponents={"self": 1, "past": 1, "mine": 1}, imitation=0.2, anchor=True)
    given = {"progress": False, "agents": {"mine": load_agent("heuristic", GAME)}}
    before = train(settings, tmp_path, **given)
    after = train(replace(settings, steps=4096), tmp_path, resume=True, workers=2, **given)
    assert after.curve[: len(before.curve)] == before.curve
    assert after.steps == 4096
    assert [each.games for each in after.evaluations] == [40, 40]
    assert load_weights(tmp_path, GAME)[1]["workers"] == [1, 2]
    assert not helpers_of(os.getpid())


@pytest.mark.integration
def test_local_workers_and_torchrun_give_the_same_weights(tmp_path, capsys):
    command = ["train", GAME, *flags(steps=20_000, calibration=1), "--json", "--out"]
    assert main([*command, str(tmp_path / "local"), "--workers=2"]) == 0
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = "--master-addr=127.0.0.1", f"--master-port={spare.getsockname()[1]}"
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *address]
    launched = [*torchrun, "-m", "card_envs.training.cli", *command, tmp_path / "launched"]
    printed = subprocess.run(launched, capture_output=True, text=True, check=True, cwd=ROOT).stdout
    assert json.loads(printed)["steps"] == json.loads(capsys.readouterr().out)["steps"]
    assert weights_of(tmp_path / "local") == weights_of(tmp_path / "launched")


@pytest.mark.integration
def test_other_learners_inherit_the_workers(tmp_path):
    for name, algorithm in ("dmc", "dmc"), ("own", "examples.guess_hands:GuessHands"):
        train(small(algorithm=algorithm), tmp_path / name, progress=False, workers=2)
    exploit(GAME, "random", 5000, 40, out=tmp_path / "exploit", workers=2, players=2)
    runs = "dmc", "own", "exploit/copy", "exploit/run"
    assert [load_weights(tmp_path / each, GAME)[1]["workers"] for each in runs] == [[2]] * 4


def fails(ranks):
    if ranks.rank:
        raise KeyError("planted")
    ranks.any(True)


def hangs(ranks):
    ranks.any(True)  # both have loaded their code
    with mock.patch.object(gloo, "PATIENCE", 2):
        time.sleep(3600 * ranks.rank)
        ranks.any(True)


@pytest.mark.integration
@pytest.mark.parametrize(
    ("function", "cause"), [(fails, "Worker 1 failed. KeyError: 'planted'"), (hangs, "has hung")]
)
def test_a_worker_that_fails_or_hangs_stops_the_run(function, cause):
    with pytest.raises(ChildProcessError, match=cause):
        data_parallel(function, 2)
    assert not helpers_of(os.getpid())


@pytest.mark.integration
@pytest.mark.parametrize(
    ("victim", "number", "status", "words"),
    [
        ("first", signal.SIGTERM, 143, "--workers 2"),
        ("all", signal.SIGINT, 130, "Saved."),
        ("other", signal.SIGTERM, 2, "The run is saved."),
        ("other", signal.SIGKILL, 2, "Worker 1 died of SIGKILL"),
        ("first", signal.SIGKILL, -9, ""),
    ],
)
def test_a_run_that_is_stopped_leaves_no_process_and_resumes(
    victim, number, status, words, tmp_path
):
    command = ["train", GAME, *flags(steps=10**8, evaluations=10_000), "--workers=2"]
    command += ["--out", str(tmp_path)]
    process = start(f"import sys, card_envs.cli.main as cli; sys.exit(cli.main({command}))")
    try:
        wait_for((tmp_path / "checkpoint.safetensors").exists)
        first, (other,) = psutil.Process(process.pid), helpers_of(process.pid)
        sockets = [*first.net_connections(), *other.net_connections()]
        assert {each.laddr.ip.removeprefix("::ffff:") for each in sockets} == {"127.0.0.1"}
        for each in {"first": [first], "other": [other], "all": [first, other]}[victim]:
            each.send_signal(number)
        errors = process.communicate(timeout=300)[1]
    finally:
        process.kill()
    assert (process.returncode, words in errors, "Traceback" in errors) == (status, True, False)
    wait_for(lambda: is_gone(other))
    steps = steps_of(tmp_path) + 1
    assert main(["train", "--resume", "--out", str(tmp_path), f"--steps={steps}"]) == 0
    assert steps_of(tmp_path) >= steps


@pytest.mark.integration
def test_a_run_on_two_ray_nodes_stops_when_one_is_lost():
    from card_envs.training.parallel.cluster import loopback_settings

    with tempfile.TemporaryDirectory() as folder:  # the paths of Ray's sockets must be short
        code = f"from tests.training.parallel import two_nodes; two_nodes.one_run({folder!r})"
        cause = output(code, RAY_TMPDIR=folder, RAY_worker_niceness=0, **loopback_settings())
    assert "lost on Ray" in cause or "has gone" in cause
