import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from card_envs import Table
from card_envs.agents import Decisions, load_agent
from card_envs.agents.networks.weights import load_weights, to_tensors
from card_envs.engine.registry import find_game
from card_envs.records import to_frame
from card_envs.training.collect import collect
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.runs.finishing import sharpened
from card_envs.training.train import train
from tests.training.conftest import judge_of, small


def errors(game, agent, games, tmp_path):
    """Forecast less outcome in self-play: for forced and free decisions, by thirds of forecasts."""
    file, players = tmp_path / "games.jsonl", find_game(game).player_counts[0]
    file.unlink(missing_ok=True)
    collect(game, agent, file, games, players=players)
    frame = to_frame(file, agent)
    forced = frame.choices == 1
    thirds = frame.value.groupby(forced).transform(pd.qcut, 3, labels=False, duplicates="drop")
    return (frame.value - frame.result).groupby([forced, thirds]).mean()


@pytest.mark.integration
def test_the_last_stage_fits_the_value_to_forced_decisions_and_leaves_the_policy(tmp_path):
    shape = {"layers": None, "value_layers": None, "tables": 2048, "rollout": 16, "batch": 2**15}
    run = tmp_path / "run"
    weak = {"opponents": {"random": 1}, "temperature": 1}  # it is tested against itself
    settings = small(init="ppo-v1", steps=200_000, calibration=1, evaluations=1, **shape | weak)
    train(settings, run, progress=False)
    before = to_tensors(Checkpoint.load(run / "checkpoint.safetensors", settings.game).best)
    after = to_tensors(load_weights(run, settings.game)[0])
    changed = {name.partition(".")[0] for name in before if (before[name] != after[name]).any()}
    assert changed == {"value"}
    assert errors(settings.game, "ppo-v1", 1000, tmp_path)[True].min() > 0.1
    assert errors(settings.game, run, 1000, tmp_path).abs().max() < 0.07


@pytest.mark.parametrize("game", ["jack_change_it", "traffic", "truckin"])
@pytest.mark.integration
def test_the_shipped_values_foretell_the_results(game, tmp_path):
    assert errors(game, "ppo", 1500, tmp_path).abs().max() < 0.06


def test_a_temperature_sharpens_the_policy(finished_run, tmp_path):
    run = shutil.copytree(finished_run.folder, tmp_path / "run")
    train(small(temperature=1), run, resume=True, progress=False)
    table = Table.from_position(
        {"game": "jack_change_it", "hands": [["3C", "9D", "9H"], ["KH"]], "discards": ["9C"]}
    )
    sharp, plain = (
        load_agent(folder, table.game).assess(Decisions.at(table))[0][0]
        for folder in (finished_run.folder, run)
    )
    np.testing.assert_allclose(sharp, plain**4 / (plain**4).sum(), atol=1e-5)
    assert not np.allclose(sharp, plain, atol=1e-3)
    assert load_agent(finished_run.folder, table.game).network.temperature == 0.25


def test_weights_that_would_stall_are_sharpened_less():
    judge = judge_of(small("traffic", step_limit=1000))
    sound = load_agent("ppo-v2", "traffic").network.at_temperature(1)
    kept, notice = sharpened(sound, 0.25, judge)
    assert (kept.temperature, notice) == (0.25, "")

    *hidden, (weights, biases) = sound.policy
    passing = np.array(find_game("traffic").actions) == "pass"
    idler = replace(sound, policy=(*hidden, (weights, biases + np.float32(4) * passing)))
    softened, notice = sharpened(idler, 0.25, judge)
    assert judge.unfinished(softened) < 0.25 < judge.unfinished(idler.at_temperature(0.25))
    assert "a temperature of 1, since at 0.25" in notice


def test_a_match_that_outlasts_the_step_limit_is_not_taken_for_a_stall():
    judge = judge_of(small("trading_poker", players=(4,), rules={"target_points": 20}))
    assert judge.unfinished(load_agent("ppo-v2", "trading_poker").network) == 0


def test_a_run_that_starts_from_sharpened_weights_explores_as_their_own_run_did(tmp_path):
    sharp = load_agent("ppo-v2", "jack_change_it").network
    shape = {"layers": None, "value_layers": None}
    train(small(init="ppo-v2", learning_rate=0, temperature=1, **shape), tmp_path, progress=False)
    plain = load_weights(tmp_path, "jack_change_it")[0]
    assert sharp.temperature < plain.temperature == 1
    np.testing.assert_allclose(plain.policy[-1][0], sharp.policy[-1][0] * sharp.temperature)
