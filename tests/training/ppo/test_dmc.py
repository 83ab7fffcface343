import numpy as np
import pytest

from card_envs.agents.networks.weights import load_weights, to_tensors
from card_envs.selfplay.trajectories import Trajectories
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.runs.model import build_model, restore
from card_envs.training.settings import Settings
from card_envs.training.settings.implied import DMC, PPO
from card_envs.training.sweep import sweep
from card_envs.training.train import train
from tests.training.conftest import SMALL, flags, small


def test_a_decision_waits_for_its_games_end_and_returns_the_result():
    trajectories, no, yes = Trajectories(whole_games=True), np.array([False]), np.array([True])

    def decide(seat, ended=no):
        made = {"tables": np.array([0]), "seats": np.array([seat]), "values": np.array([0.3])}
        trajectories.add(made, np.array([[1.0, 0.0]]) * ended, ended, no)

    for seat in 0, 1, 0:
        decide(seat)
        assert len(trajectories.take(0.5, 0.5)["returns"]) == 0
    decide(1, yes)
    decide(0)
    assert trajectories.take(0.5, 0.5)["returns"].tolist() == [1, 0, 1, 0]


def test_epsilon_is_the_share_of_random_moves():
    model = build_model(small(algorithm="dmc", epsilon=0.4), {}, 0)
    values = np.tile(np.array([0, 1e-3, 9, 0], np.float32), (6000, 1))
    order = np.tile(np.arange(4, dtype=np.uint16), (6000, 1))
    masks = np.tile(np.array([1, 1, 0, 0], np.int8), (6000, 1))
    seeds = np.random.default_rng(0).integers(2**62, size=6000)
    shares = np.bincount(model.choose(values, order, masks, seeds)[0], minlength=4) / 6000
    np.testing.assert_allclose(shares, [0.2, 0.8, 0, 0], atol=0.02)


@pytest.mark.integration
def test_it_learns_to_beat_random_play(tmp_path):
    shape = {"layers": (64,), "tables": 256, "rollout": 32, "batch": 512, "calibration": 0}
    settings = small(
        "truckin", algorithm="dmc", steps=300_000, rules={"routes": 1}, test_games=1000, **shape
    )
    assert train(settings, tmp_path, progress=False).evaluations[0].interval[0] > 0.7


def test_a_run_resumes_with_the_very_weights_that_it_had(cli, tmp_path):
    assert cli(f"train jack_change_it --algorithm dmc --out run {' '.join(flags())}")[0] == 0
    state = Checkpoint.load(tmp_path / "run/checkpoint.safetensors", "jack_change_it")
    model = build_model(Settings.of_run("run"), {}, 0)
    restore(model, state)
    np.testing.assert_equal(to_tensors(model.policy.to_network()), to_tensors(state.current))
    assert cli("train --resume --out run --steps 4096")[1].startswith("Trained 4,096 steps")
    assert load_weights(tmp_path / "run", "jack_change_it")[0].temperature == 1 / 16
    assert "algorithm = dmc, not ppo" in cli("train --resume --out run --algorithm ppo")[2][0]


def test_in_a_sweep_each_algorithm_has_its_own_defaults_and_the_settings_that_were_given(tmp_path):
    sweep(small(), tmp_path, 1, {"algorithm": ["ppo", "dmc"]})
    for number, (name, defaults) in enumerate([("ppo", PPO), ("dmc", DMC)], 1):
        used = Settings.of_run(tmp_path / f"choice-{number}-seed-0")
        assert (used.algorithm, used.tables) == (name, SMALL["tables"])
        assert used.learning_rate == defaults["learning_rate"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"algorithm": "dqn"}, "algorithm"), ({"algorithm": "dmc", "imitation": 0.1}, "imitation")],
)
def test_what_it_cannot_do_is_refused(changes, cause):
    with pytest.raises(ValueError, match=cause):
        small(**changes)
