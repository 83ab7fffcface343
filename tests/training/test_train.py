import csv
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
import torch
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import card_envs
from card_envs.agents import load_agent
from card_envs.agents.loading import load_network
from card_envs.agents.networks.weights import load_weights, to_tensors
from card_envs.engine.registry import find_game
from card_envs.training.cli import main
from card_envs.training.evaluate import evaluate
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.runs.judging import Judge
from card_envs.training.runs.model import build_model
from card_envs.training.train import Settings, train
from tests.training.conftest import flags, judge_of, small


def weights_of(folder, game="jack_change_it"):
    return {
        name: array.tobytes() for name, array in to_tensors(load_weights(folder, game)[0]).items()
    }


@pytest.mark.integration
def test_a_short_run_learns_to_beat_random_play(tmp_path):
    settings = Settings(
        "truckin",
        players=2,
        steps=400_000,
        tables=256,
        evaluations=1,
        test_games=1000,
        evaluation_games=10,
    )
    against_random = train(settings, tmp_path, progress=False).evaluations[0]
    assert against_random.opponent == "random"
    assert against_random.interval[0] > 0.75


def test_imitation_gives_trading_poker_a_start(tmp_path):
    settings = small(
        "trading_poker",
        players=4,
        steps=60_000,
        tables=256,
        layers=(64,),
        imitation=1,
        step_limit=200,
        learning_rate=0.005,
        final_learning_rate=0.002,
        rules={"max_steps": 2000},
        test_games=400,
        evaluations=1,
    )
    assert train(settings, tmp_path, progress=False).evaluations[0].interval[0] > 0.25


def test_a_run_folder_holds_all_its_files(finished_run):
    folder = finished_run.folder
    assert Settings.of_run(folder) == small("jack_change_it-v0")
    with (folder / "curve.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["steps"], row["opponent"]) for row in rows] == [
        (steps, opponent) for steps in ("1024", "2048") for opponent in ("random", "heuristic")
    ]
    assert Image.open(folder / "curve.png").format == "PNG"
    stored = json.loads((folder / "evaluation.json").read_text())["evaluations"]
    assert [each["win_rate"] for each in stored] == [e.win_rate for e in finished_run.evaluations]
    events = EventAccumulator(str(folder / "tensorboard")).Reload()
    assert {"train/value_loss", "win_rate/random/2_players"} <= set(events.Tags()["scalars"])


def test_a_judge_is_no_formula_in_the_curve(tmp_path, monkeypatch, finished_run):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(finished_run.folder, "=1+1")
    train(small(judge="=1+1", steps=512, evaluations=1), "run", progress=False)
    with (tmp_path / "run" / "curve.csv").open(newline="") as file:
        assert [row["opponent"] for row in csv.DictReader(file)][-1] == "'=1+1"


def test_the_best_weights_are_kept_and_tested_on_other_deals(tmp_path):
    run = train(
        small(evaluations=4, evaluation_games=200, learning_rate=0.05, judge="heuristic"),
        tmp_path,
        progress=False,
    )
    judged = [row for row in run.curve if row["opponent"] == "heuristic"]
    best = max(judged, key=lambda row: (row["win_rate"], row["steps"]))
    assert load_weights(tmp_path, "jack_change_it")[1]["steps"] == best["steps"]
    test = run.evaluations[1]
    again = {"game": "jack_change_it", "agent": tmp_path, "opponent": "heuristic", "players": 2}
    assert evaluate(**again, games=40, seed=test.seed).mean_steps == test.mean_steps
    assert evaluate(**again, games=200, seed=test.seed).interval != pytest.approx(
        (best["low"], best["high"]), abs=1e-5
    )


def test_the_same_seed_gives_the_same_weights(finished_run, tmp_path):
    train(small(), tmp_path / "same", progress=False)
    train(small(seed=1), tmp_path / "other", progress=False)
    assert weights_of(tmp_path / "same") == weights_of(finished_run.folder)
    assert weights_of(tmp_path / "other") != weights_of(finished_run.folder)


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_the_command_trains_and_evaluates_the_smallest_and_largest_table(game, tmp_path, capsys):
    counts = find_game(game).player_counts
    sizes = (counts[0], counts[-1])
    options = flags(players=sizes, steps=1024, evaluation_games=2, test_games=2, evaluations=1)
    assert (
        main(["train", game, "--out", str(tmp_path), "--rule=max_steps=300", "--json", *options])
        == 0
    )
    tests = json.loads(capsys.readouterr().out)["evaluations"]
    assert [test["rules"]["players"] for test in tests] == [*sizes, *sizes]
    for players in sizes:
        command = ["evaluate", game, "--agent", str(tmp_path), f"--players={players}", "--games=1"]
        assert main([*command, "--rule=max_steps=300", "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["games"] == players


def test_a_game_is_trained_at_its_own_default_size_and_random_play_never_picks_the_weights(
    register_game, tmp_path, monkeypatch
):
    register_game("liars_dice-v0", "tests.solved.liars_dice:GAME")
    assert Settings("liars_dice").players == (2,)
    monkeypatch.setattr(Judge, "_clearly_loses", lambda *_: True)
    for judge in ("self", ""):
        train(small("liars_dice", judge=judge), tmp_path, overwrite=True, progress=False)
        assert load_weights(tmp_path, "liars_dice")[1]["steps"] == 0


def test_newer_weights_are_kept_unless_they_clearly_lose(finished_run):
    strong, weak = (load_network(name, "jack_change_it") for name in ("ppo", finished_run.folder))
    judge = judge_of(small(evaluation_games=400))
    for current, best, kept in ((weak, strong, 0), (strong, weak, 7), (strong, strong, 7)):
        state = Checkpoint(current, best, current, steps=7)
        judge.validate(state)
        assert state.best_steps == kept


def test_sets_of_rules_share_the_tables_and_are_each_tested(tmp_path, capsys):
    sets = ["--rule-sets=joker=true", "--rule-sets=peek=true,hand_limit=false"]
    options = flags(players=(2, 3), steps=512, evaluations=1, evaluation_games=6, test_games=6)
    assert main(["train", "traffic", "--out", str(tmp_path), *sets, *options]) == 0
    printed = capsys.readouterr().out
    assert printed.count("3 players, peek=true, hand_limit=false: wins") == 2
    env = build_model(Settings.of_run(tmp_path), {}, 0).env
    env.reset()
    dealt = Counter(env._batch.states[["players", "joker", "peek"]].tolist())
    assert dealt == {(n, joker, not joker): 16 for n in (2, 3) for joker in (True, False)}


def test_init_takes_over_the_weights_and_the_layers(tmp_path):
    frozen = ["--learning-rate=0", "--final-learning-rate=0", "--tables=64", "--steps=1"]
    frozen += ["--temperature=1"]
    brief = ["--evaluation-games=4", "--test-games=4", "--evaluations=1", *frozen]
    sample = shutil.copytree(Path(__file__).parents[1] / "samples/run-1", tmp_path / "sample")
    for number, init in enumerate(["ppo-v1", "tests/samples/model-1.zip", str(sample)]):
        out = str(tmp_path / str(number))
        assert main(["train", "jack_change_it", "--init", init, "--out", out, *brief]) == 0
        np.testing.assert_equal(
            *(to_tensors(load_network(x, "jack_change_it")) for x in (init, out))
        )
    shutil.rmtree(sample)
    assert main(["train", "--resume", "--out", out, "--steps=2048"]) == 0


def test_a_run_with_its_own_network_has_a_pool_and_plays_in_other_processes(tmp_path):
    network = "examples.card_embeddings:CardEmbeddings"
    settings = small(network=network, opponents={"self": 1, "past": 1}, ignore=("stock_size",))
    run = train(settings, tmp_path, progress=False)
    state = Checkpoint.load(tmp_path / "checkpoint.safetensors", "jack_change_it", network)
    first, last = (each.extractor.tensors["of_rank"] for each in state.pool)
    assert (first != last).any()
    agent, test = (
        cloudpickle.loads(cloudpickle.dumps(load_agent(tmp_path, settings.game))),
        run.evaluations[0],
    )
    assert evaluate(settings.game, agent, "random", 40, test.seed, players=2) == test


def test_training_leaves_the_global_generators_as_they_were(tmp_path):
    def generators():
        return random.getstate(), np.random.get_state(), torch.get_rng_state().numpy()

    before = generators()
    train(small(network="tests.training.networks:WithDropout"), tmp_path, progress=False)
    load_agent(tmp_path, "jack_change_it")
    np.testing.assert_equal(generators(), before)


def test_two_threads_give_the_same_weights_each_time(tmp_path):
    for name in "ab":
        train(small(threads=2, imitation=0.3, anchor=True), tmp_path / name, progress=False)
    assert weights_of(tmp_path / "a") == weights_of(tmp_path / "b")


def test_runs_in_threads_give_the_weights_that_they_give_alone(tmp_path):
    def weights(name, seed):
        network = "tests.training.networks:WithDropout"
        settings = small(seed=seed, steps=1024, evaluations=1, network=network)
        return weights_of(train(settings, tmp_path / name, progress=False).folder)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(weights, "ab", (0, 1))) == [weights("c", 0), weights("d", 1)]


def test_a_run_called_like_a_baseline_is_never_taken_for_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = train(small(steps=512, evaluations=1), "ppo-v2", progress=False)
    assert {each.agent for each in run.evaluations} == {"./ppo-v2"}
    assert Settings("jack_change_it", init=str(run.folder)).layers == (16,)
    assert Settings("jack_change_it", init="ppo-v2").layers != (16,)
    settings = Settings("jack_change_it", init=Path("ppo-v2"), opponents={Path("ppo-v2"): 1})
    assert (settings.init, settings.layers, *settings.opponents) == ("./ppo-v2", (16,), "./ppo-v2")


def test_an_agent_that_no_setting_names_is_refused(tmp_path):
    with pytest.raises(ValueError, match="'mine' would have no effect"):
        train(small(), tmp_path, agents={"mine": load_agent("random", "jack_change_it")})


def test_training_without_its_extra_names_the_install(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "sb3_contrib", None)
    assert main(["train", "traffic", "--out", str(tmp_path / "run")]) == 2
    assert 'pip install ".[train]"' in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["trafic"], "Did you mean 'traffic'?"),
        ([], "No game is named"),
        (["traffic", "--players=7"], "players must be a whole number from 2 to 6"),
        (["traffic", "--rule=jocker=true"], "Did you mean 'joker'?"),
        (["traffic", "--steps=many"], "'many' is not a whole number"),
        (["traffic", "--opponents=heurstic"], "Did you mean 'heuristic'?"),
        (["traffic", "--device=abacus"], "can't use the device 'abacus'"),
        (["traffic", "--network=nowhere:Net"], "Can't import the network nowhere:Net"),
        (["traffic", "--network=Net"], "named as package.module:Class"),
        (["traffic", "--network=pathlib:Path"], "subclass of Stable-Baselines3's"),
        (["traffic", "--network=tests.training.networks:Miscounted"], "promises (3, 9)"),
        (["traffic", "--network=examples.card_embeddings:CardEmbeddings"], "fails on 155 inputs"),
        (["traffic", "--init=ppo", "--layers=7,7"], "not (7, 7). Leave layers out"),
        (["traffic", "--init=ppo", "--symmetric=no"], "has symmetric = True"),
        (["traffic", "--init=tests/samples/run-1"], "trained for 'jack_change_it-v0'"),
        (["traffic", "--layers=4096,4096,4096,4096,4096"], "checkpoint of 1.3 GiB"),
        (["traffic", "--layers=4096,4096", "--opponents=past", "--snapshots=20"], "fewer snap"),
        (
            ["traffic", "--rollout=4096", "--batch=8e6", "--sample-share=1", "--layers=4096,4096"],
            "Lower batch times layers",
        ),
        (["traffic", "--init=ppo:greedy"], ":greedy"),
        (["traffic", "--epsilon=0.1"], "epsilon needs algorithm = dmc"),
        (["traffic", "--algorithm=dmc", "--gamma=0.9"], "gamma needs algorithm = ppo"),
        (["traffic", "--teacher=ppo"], "teacher needs imitation above 0"),
        (["traffic", "--opponents=self,random=0.0001"], "random gets less than one table"),
        (["--config=trafic"], "Did you mean 'traffic'?"),
        (["--resume"], "There is no run in"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_folder(arguments, cause, tmp_path, capsys):
    assert main(["train", *arguments, "--out", str(tmp_path / "run")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("script", ["train", "evaluate", "exploit"])
def test_scripts_run_by_their_path(script, request):
    path = request.config.rootpath / "training" / f"{script}.py"
    done = subprocess.run([sys.executable, path, "--help"], capture_output=True, text=True)
    assert done.stdout.startswith(f"usage: card-envs {script}"), done.stderr


@pytest.mark.integration
def test_the_demo_beats_the_heuristic(tmp_path):
    run = train(Settings.load("demo"), tmp_path, progress=False)
    assert (run.evaluations[1].opponent, run.evaluations[1].games) == ("heuristic-v1", 20_000)
    assert run.evaluations[1].interval[0] > 0.53
