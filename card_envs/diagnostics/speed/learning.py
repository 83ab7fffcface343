"""What we time of training: our own, stock MaskablePPO, and the limit that arithmetic sets."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

import card_envs
from card_envs.diagnostics.speed.clock import Work
from card_envs.training.settings import Settings

_ROLLOUTS = 4  # in one call


def _learning(model: Any, steps: int) -> Work:
    from stable_baselines3.common.logger import Logger

    from card_envs.training.ppo.runtime import limited_threads

    model.set_logger(Logger(None, []))

    def work() -> tuple[int, int]:
        with limited_threads(1):
            model.learn(steps, reset_num_timesteps=False)
        return steps, 0

    return work


def self_play(game: str) -> Work:
    """Rollouts and updates with the default settings, early in a long run."""
    from card_envs.training.runs.model import build_model

    settings = Settings(game)
    return _learning(build_model(settings, {}, 0), _ROLLOUTS * settings.tables * settings.rollout)


def maskable_ppo(game: str) -> Work:
    """Stock MaskablePPO against random opponents, with our layers, tables and batches."""
    from sb3_contrib import MaskablePPO
    from torch import nn

    ours = Settings(game)
    layers = {"pi": list(ours.layers), "vf": list(ours.value_layers)}
    model = MaskablePPO(
        "MlpPolicy",
        card_envs.vec_env(game, ours.tables, seed=0),
        n_steps=ours.rollout,
        batch_size=ours.batch,
        n_epochs=ours.epochs,
        policy_kwargs={"net_arch": layers, "activation_fn": nn.ReLU},
        device="cpu",
    )
    return _learning(model, ours.tables * ours.rollout)


def arithmetic_limit(game: str) -> Work:
    """As many multiplications as the default settings need, in one large matrix product."""
    import torch

    from card_envs.training.ppo.runtime import limited_threads

    settings, tables = Settings(game), card_envs.Tables(game, 256, seed=0)
    for _ in range(50):
        tables.step(tables.random_actions())
    inputs = np.count_nonzero(tables.observations) / len(tables)  # zeros are skipped
    policy = [a * b for a, b in pairwise((inputs, *settings.layers, tables.masks.shape[1]))]
    value = [a * b for a, b in pairwise((inputs, *settings.value_layers, 1))]
    forward = sum(policy) + sum(value)
    backward = 2 * forward - policy[0] - value[0]  # the inputs need no gradient
    learning = forward + backward + bool(settings.kl_penalty) * sum(policy)  # the average policy's
    a_step = forward + settings.epochs * settings.sample_share * learning
    left, right, out = torch.ones(4096, 256), torch.ones(256, 256), torch.empty(4096, 256)

    def work() -> tuple[int, int]:
        with limited_threads(1):
            for _ in range(20):
                torch.mm(left, right, out=out)
        return round(20 * len(left) * math.prod(right.shape) / a_step), 0

    return work
