"""These need a CUDA GPU, and are skipped without one."""

import numpy as np
import pytest
import torch

import card_envs
from card_envs.agents.loading import load_network
from card_envs.training.ppo import SelfPlayEnv, SelfPlayPPO
from card_envs.training.train import train
from tests.training.conftest import small

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
GAME = "jack_change_it"


def logits_of(agent):
    return load_network(agent, GAME).logits(card_envs.Tables(GAME, 64, seed=0).observations)[0]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"algorithm": "dmc", "steps": 8192},
        {"algorithm": "examples.guess_hands:GuessHands"},
        {"network": "examples.card_embeddings:CardEmbeddings"},
        {"network": "examples.history_gru:HistoryGRU", "history": 4},
        {"imitation": 0.3, "anchor": True, "opponents": {"self": 1, "past": 1}},
        {"kl_penalty": 0.5, "precision": "float32", "optimiser": "adam"},
        {"calibration": 1.0, "steps": 20_000},
    ],
    ids=str,
)
def test_a_run_goes_on_between_the_gpu_and_the_cpu(changes, tmp_path):
    steps, before = changes.get("steps", 2048), None
    for leg, device in enumerate(("cuda", "cpu", "auto"), 1):
        settings = small(**changes | {"steps": leg * steps, "device": device})
        train(settings, tmp_path, resume=leg > 1, progress=False)
        weights = load_network(tmp_path, GAME).policy[0][0]
        assert not np.array_equal(weights, before)
        before = weights


def test_the_gpu_takes_the_same_step_as_the_cpu():
    def learnt(device, steps):
        tables = SelfPlayEnv(GAME, 256, seed=0)
        options = {"seed": 0, "precision": "float32", "device": device}
        return logits_of(SelfPlayPPO("MlpPolicy", tables, **options).learn(steps))

    first, on_cpu, on_gpu = learnt("cpu", 0), learnt("cpu", 1), learnt("cuda", 1)
    assert np.abs(on_gpu - on_cpu).max() < 0.02 * np.abs(on_cpu - first).max()


def test_a_model_from_the_gpu_plays_and_learns_on_the_cpu(tmp_path):
    model = SelfPlayPPO("MlpPolicy", SelfPlayEnv(GAME, 64), device="cuda").learn(1)
    model.save(tmp_path / "model.zip")
    loaded = SelfPlayPPO.load(tmp_path / "model.zip", SelfPlayEnv(GAME, 64), device="cpu")
    assert np.array_equal(logits_of(loaded), logits_of(model))
    assert not np.array_equal(logits_of(loaded.learn(1)), logits_of(model))


def test_two_workers_share_a_gpu(tmp_path):
    run = train(small(device="cuda"), tmp_path, workers=2, progress=False)
    assert run.evaluations[0].games == 40
