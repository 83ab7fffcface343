import numpy as np
import pytest

from card_envs.agents.loading import load_network
from card_envs.agents.networks.weights import save_weights
from card_envs.training.evaluate import evaluate
from card_envs.training.runs.model import build_model
from card_envs.training.train import train
from tests.training.conftest import small

GAME, SEARCH = "jack_change_it", "card_envs.training.ppo.search:DistilledSearch"


def searching(init, **changes):
    shape = {"layers": None, "value_layers": None, "calibration": 0, "sample_share": 1}
    return small(algorithm=SEARCH, init=init, **shape | changes)


def test_it_tries_the_likeliest_action_and_two_more_and_leaves_the_value_as_it_is():
    model, start = (
        build_model(searching("ppo-v2", learning_rate=0), {}, 0),
        load_network("ppo-v2", GAME),
    )
    model.policy.load_network(start)
    rollout = model.learn(1).rollout_buffer
    tried, legal = np.isfinite(model._taught), rollout.masks != 0
    assert not (tried & ~legal).any()
    assert tried.sum(axis=1).tolist() == np.minimum(legal.sum(axis=1), 3).tolist()
    assert 0.4 < model._taught[tried].mean() < 0.6

    logits, order = start.logits(rollout.observations)
    likeliest = np.where(np.take_along_axis(legal, order, 1), logits, -np.inf).argmax(axis=1)
    assert np.take_along_axis(tried, order, 1)[np.arange(len(tried)), likeliest].all()
    assert all(each.grad is None for each in model.policy.value_net.parameters())


@pytest.mark.integration
def test_it_draws_a_policy_from_a_value_alone(tmp_path):
    start, file = load_network("ppo-v2", GAME), tmp_path / "uniform.safetensors"
    save_weights(file, start.scaled(0))
    shape = {"tables": 256, "batch": 256, "learning_rate": 3e-3, "evaluations": 1}
    run = train(searching(file, steps=80_000, **shape), tmp_path / "run", progress=False)
    assert evaluate(GAME, run.folder, "random", 2000, players=2).interval[0] > 0.58


def test_it_refuses_a_network_whose_value_has_learnt_nothing(tmp_path):
    with pytest.raises(ValueError, match="needs init"):
        train(small(algorithm=SEARCH), tmp_path, progress=False)
