import importlib.util
import json
import shutil
import socket
import tempfile
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from card_envs.agents import load_agent
from card_envs.system.extras import MissingExtra
from card_envs.training.compare import compare
from card_envs.training.evaluate import Stopped, evaluate
from card_envs.training.settings import Settings
from card_envs.training.sweep import sweep
from card_envs.training.tournament import tournament
from tests import players
from tests.processes import output

GAME = "jack_change_it"
TINY = {"steps": 1024, "tables": 32, "batch": 256, "evaluations": 2}
TINY |= {"evaluation_games": 40, "test_games": 200}


def test_workers_change_nothing_even_for_an_outside_game_and_a_lambda(fifth_game, tmp_path):
    def play(name, **where):
        highest = lambda seen: np.flatnonzero(seen["action_mask"])[-1]  # noqa: E731
        file = tmp_path / name
        result = evaluate(fifth_game, players.Counting(), highest, 900, record=file, **where)
        return result, file.read_bytes()

    assert play("one") == play("two", workers=2)


def test_workers_change_nothing_for_agents_with_luck_of_their_own():
    def play(**where):
        return evaluate(GAME, players.Lucky(), players.gambler, 60, players=2, **where)

    assert play() == play(workers=2)


def test_an_agent_that_carries_state_between_games_plays_them_all_in_this_process(caplog):
    def play(**where):
        players._CALLS[0] = 0
        return (
            evaluate(GAME, players.restless, games=40, players=2, **where),
            evaluate(GAME, players.Restless(), games=40, players=2, **where),
            tournament(GAME, [players.Restless(), "random"], 20, players=2, **where),
        )

    assert play() == play(workers=2)
    assert "'Restless' carries state" in caplog.text


def test_a_network_rounds_as_in_a_worker_however_many_threads_this_process_has():
    ppo = load_agent("ppo", GAME)

    class Noting:
        logits = b""

        def act(self, decisions):
            self.logits += ppo.network.logits(decisions.observations)[0].tobytes()
            return ppo.act(decisions)

    one, two = Noting(), Noting()
    for threads, agent in (1, one), (2, two):
        with threadpool_limits(threads, "blas"):
            evaluate(GAME, agent, "random", 400, players=2)
    assert one.logits == two.logits != b""


def test_an_agent_that_cannot_be_sent_is_named():
    with pytest.raises(ValueError, match="'Locked' can't be sent to workers"):
        evaluate(GAME, players.Locked(), workers=2)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(MissingExtra, match="extra 'ray'"):
        evaluate(GAME, "random", ray=True)
    with pytest.raises(MissingExtra, match="extra 'tournament'"):
        tournament(GAME, ["random", "random"])


def test_an_unreachable_address_gets_one_line(cli, monkeypatch):
    monkeypatch.setattr("card_envs.training.parallel.cluster.require_extra", lambda *_: None)
    with socket.socket() as closed:  # bound, so nobody else has it, but not listening
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        for typed, cause in ((address, f"No Ray answers at {address}"), ("6379", "HOST:PORT")):
            status, _, (error,) = cli(f"evaluate {GAME} --agent random --ray {typed}")
            assert status == 2
            assert cause in error


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("--vary entrpy 0.1", "Did you mean 'entropy'"),
        ("--vary entropy=0.1,lots", "In --vary entropy"),
        ("--vary entropy 0.1 99", "entropy must be"),
        ("--vary entropy", "give a list"),
        ("--vary entropy 0.1 0.10", "given twice"),
        ("--entropy 0.3 --vary entropy 0.1 0.2", "both set entropy"),
        ("--vary epsilon 0.2 0.1", "Leave out epsilon"),
        ("--vary seed 1 2", "can't vary seed"),
        ("--seeds 600 --vary epochs 1 2", "1,000 at most"),
    ],
)
def test_a_wrong_sweep_is_refused_before_it_trains(cli, tmp_path, more, cause):
    status, _, (error,) = cli(f"sweep {GAME} --out runs {more}")
    assert status == 2
    assert cause in error
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("flag", ["", "--resume"])
def test_a_sweeps_result_is_not_replaced_by_anothers(cli, tmp_path, flag):
    (tmp_path / "sweep.json").write_text("{}")
    assert "another --out" in cli(f"sweep {GAME} --out . {flag}")[2][0].lower()
    assert (tmp_path / "sweep.json").read_text() == "{}"


@pytest.mark.integration
def test_a_sweep_gains_no_seed_against_an_opponent_that_has_changed(tmp_path):
    samples, rival = Path(__file__).parents[2] / "samples", tmp_path / "rival.safetensors"
    settings = Settings(GAME, players=(2,), layers=(8,), opponents={str(rival): 1}, **TINY)
    shutil.copy(samples / "run-1" / "weights.safetensors", rival)
    sweep(settings, tmp_path, seeds=1)
    before = (tmp_path / "sweep.json").read_text()
    shutil.copy(samples / "run-2" / "weights.safetensors", rival)
    with pytest.raises(ValueError, match=r"rival\.safetensors has changed"):
        sweep(settings, tmp_path, seeds=2, resume=True)
    assert (tmp_path / "sweep.json").read_text() == before


@pytest.mark.integration
def test_a_sweep_gives_the_mean_over_its_seeds(cli, tmp_path):
    sizes = " ".join(f"--{name.replace('_', '-')} {size}" for name, size in TINY.items())
    line = f"sweep {GAME} --players 2 --out runs --seeds 2 --vary layers 8 8,8 {sizes} --json"
    status, out, _ = cli(line)
    result = json.loads(out)
    assert (status, result) == (0, json.loads((tmp_path / "runs" / "sweep.json").read_text()))
    assert {tuple(spread["changes"]["layers"]) for spread in result["spreads"]} == {(8,), (8, 8)}
    first = result["spreads"][0]
    files = [tmp_path / "runs" / run / "evaluation.json" for run in first["runs"]]
    rates = [json.loads(file.read_text())["evaluations"][0]["win_rate"] for file in files]
    assert first["mean"] == pytest.approx(np.mean(rates))
    assert first["interval"][0] <= min(rates) <= max(rates) <= first["interval"][1]
    assert (tmp_path / "runs" / "sweep.png").read_bytes().startswith(b"\x89PNG")
    assert cli(line)[0] == 2
    assert json.loads(cli(f"{line} --resume")[1]) == result


@pytest.mark.integration
def test_local_workers_report_failures(tmp_path):
    with pytest.raises(Stopped, match="illegal action") as caught:
        compare(GAME, "random", players.illegal, games=8, workers=2)
    assert caught.value.position["game"] == GAME
    (tmp_path / "fuse").touch()
    with pytest.raises(ChildProcessError, match="A worker died"):
        evaluate(GAME, players.Mortal(tmp_path / "fuse"), games=40, workers=2)


@pytest.mark.integration
def test_ray_loses_nothing_and_counts_nothing_twice_when_a_worker_dies(tmp_path, fifth_game):
    import ray

    from card_envs.training.parallel.cluster import on_ray

    fuse = tmp_path / "fuse"

    def play(name, **where):
        agent, settings = players.Mortal(fuse), Settings(GAME, players=(2,), layers=(8,), **TINY)
        return (
            evaluate(fifth_game, agent, games=400, record=tmp_path / name, **where),
            (tmp_path / name).read_bytes(),
            tournament(GAME, ["random", "search:10", lambda x: players.lowest(x)], 40, **where),
            sweep(settings, tmp_path / f"{name}-sweep", seeds=2, **where),
        )

    expected = play("here")
    fuse.touch()
    with on_ray(True, 2):
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        assert play("there", ray=True) == expected
    assert not fuse.exists()
    assert not ray.is_initialized()


@pytest.mark.integration
def test_a_cluster_loses_a_node_in_mid_run_and_no_game_and_then_serves_a_client():
    from card_envs.training.parallel.cluster import loopback_settings

    with tempfile.TemporaryDirectory() as folder:  # the paths of Ray's sockets must be short
        code = f"from tests.training.parallel import two_nodes; two_nodes.main({folder!r})"
        # With gRPC's fork handlers, Ray Client's server often loses the child that it starts.
        own = {"RAY_TMPDIR": folder, "GRPC_ENABLE_FORK_SUPPORT": 0, "RAY_worker_niceness": 0}
        nodes = output(code, **own, **loopback_settings())
    assert nodes == "[('127.0.0.1', False), ('127.0.0.1', True)]"
