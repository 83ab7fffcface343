"""What the workers of one run share. Threads stand in for the processes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from stable_baselines3.common.callbacks import BaseCallback
from torch import nn

from card_envs.agents.loading import load_network
from card_envs.training.ppo import Ranks, SelfPlayEnv, SelfPlayPPO, data_parallel
from card_envs.training.ppo.dmc import DeepMonteCarlo
from card_envs.training.ppo.sharing import average_gradients
from card_envs.training.runs.cast import check_shares
from card_envs.training.runs.per_worker import per_worker
from card_envs.training.settings import Settings
from tests.training.conftest import judge_of, small


class Threads(Ranks):
    def __init__(self, rank, parts, barrier):
        self.rank, self.size, self._parts, self._barrier = rank, len(parts), parts, barrier

    def sum(self, values):
        self._parts[self.rank] = values.copy()
        self._barrier.wait()
        values[...] = np.sum(self._parts, axis=0)
        self._barrier.wait()
        return values


def together(function, size):
    parts, barrier = [None] * size, threading.Barrier(size, timeout=120)
    with ThreadPoolExecutor(size) as pool:
        return list(pool.map(function, [Threads(rank, parts, barrier) for rank in range(size)]))


def model_of(ranks, kind=SelfPlayPPO, tables=8, **changes):
    env = SelfPlayEnv("jack_change_it", tables, players=2)
    shape = {"n_steps": 8, "batch_size": 16, "policy_kwargs": {"net_arch": [8]}}
    return kind("MlpPolicy", env, seed=0, ranks=ranks, **shape | changes)


def weights(policy):
    return nn.utils.parameters_to_vector(policy.parameters()).detach()


def test_bytes_are_gathered_in_order_and_shares_cover_all():
    found = together(lambda ranks: (ranks.gather(b"ab" * ranks.rank), ranks.share(7)), 3)
    assert [each for each, _ in found] == [[b"", b"ab", b"abab"]] * 3
    assert [index for _, share in found for index in share] == list(range(7))


def test_the_shared_gradient_is_that_of_all_rows_together():
    inputs, rows = torch.arange(8.0).reshape(4, 2), [slice(1), slice(1, 4), slice(0)]

    def gradient(ranks):
        used, unused = (torch.ones(2, requires_grad=True) for _ in range(2))
        own, figures = inputs[rows[ranks.rank]], {}
        if len(own):
            (loss := (own @ used).mean()).backward()
            figures = {"loss": loss.item()}
        figures = average_gradients(ranks, [used, unused], figures, len(own))
        return used.grad.tolist(), unused.grad, figures

    assert together(gradient, 3) == [([3, 4], None, {"loss": 7})] * 3


@pytest.mark.parametrize(
    "changes",
    [
        {"sample_share": 0.1},
        {"target_kl": 1e-5, "n_epochs": 3, "batch_size": None},
        {"kind": DeepMonteCarlo, "epsilon": 0.2, "tables": 1},  # some often have no finished game
    ],
    ids=["uneven draws", "an early end", "empty rollouts"],
)
def test_workers_play_their_own_games_and_end_with_the_same_weights(changes):
    def learnt(ranks):
        model = model_of(ranks, **changes)
        start = weights(model.policy)
        return model.learn(960), start

    (first, start), *others = together(learnt, 3)
    assert first.num_timesteps == 960
    assert not weights(first.policy).equal(start)
    for other, _ in others:
        assert weights(other.policy).equal(weights(first.policy))
        assert weights(other.average_policy).equal(weights(first.average_policy))
        assert other.damping == first.damping
        assert other.env.last_seed != first.env.last_seed
        assert not np.array_equal(other.env.hands(), first.env.hands())


def test_one_workers_callback_stops_all():
    class Stop(BaseCallback):
        def _on_step(self):
            return self.model.ranks.rank != 1 or self.n_calls < 12

    steps = together(lambda ranks: model_of(ranks).learn(10**6, Stop()).num_timesteps, 2)
    assert steps == [256, 192]


def test_workers_that_would_not_keep_step_are_refused():
    with pytest.raises(ValueError, match="the same timesteps, tables"):
        together(lambda ranks: model_of(ranks, tables=8 + ranks.rank).learn(100), 2)
    with pytest.raises(ValueError, match="what data_parallel passes in"):
        model_of(2)


def test_a_test_has_the_same_result_on_any_number_of_workers():
    settings, network = small(test_games=50), load_network("ppo", "jack_change_it")
    alone = judge_of(settings).test(network)
    assert together(lambda ranks: judge_of(settings, ranks).test(network), 3) == [alone] * 3


def test_the_batch_grows_with_the_root_of_the_workers():
    settings = Settings("truckin", (2, 4), tables=2048, batch=2560, learning_rate=0.003)
    each = per_worker(settings, 16)
    assert (each.tables, each.batch, each.learning_rate) == (512, 640, 0.006)
    assert (per_worker(settings, 2).batch, per_worker(settings, 4).batch) == (2560, 1280)
    assert per_worker(small(tables=2, players=(2, 3)), 64).tables == 2
    with pytest.raises(ValueError, match="less than one table in each of 16 workers"):
        check_shares(small(opponents={"self": 31, "random": 1}), 16)


@pytest.mark.parametrize(
    ("workers", "cause"), [(0, "workers must be"), (2.5, "workers must be"), (1025, "to 1,024")]
)
def test_a_bad_number_of_workers_is_refused(workers, cause):
    with pytest.raises(ValueError, match=cause):
        data_parallel(print, workers)


def test_more_workers_than_memory_holds_are_refused(monkeypatch):
    monkeypatch.setattr("card_envs.training.parallel.local._A_LEARNER", 2**50)
    with pytest.raises(ValueError, match="memory holds at most 0 workers"):
        data_parallel(print, 2)


def test_torchrun_decides_the_number_of_workers(monkeypatch):
    monkeypatch.setenv("TORCHELASTIC_RUN_ID", "none")
    monkeypatch.setenv("WORLD_SIZE", "4")
    assert data_parallel(lambda ranks: ranks.size, 1) == 1
    with pytest.raises(ValueError, match="torchrun has started 4"):
        data_parallel(print, 2)
