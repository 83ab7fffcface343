"""Which of a rollout's decisions each gradient step learns from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from card_envs.selfplay import Rollout

_FLOOR = 0.25  # of the mean advantage's size is added to each, so that no weight gets very large


class Minibatch(NamedTuple):
    """The decisions of one gradient step. `rows` are their places in the rollout."""

    rows: NDArray[np.int64]
    observations: NDArray[np.int8]
    masks: NDArray[np.int8]
    actions: NDArray[np.int64]
    log_probs: Tensor
    values: Tensor
    returns: Tensor
    advantages: Tensor
    weights: Tensor
    """Each decision's weight in the loss. They sum to 1."""


def _chances(advantages: NDArray[np.float32], share: float) -> NDArray[np.float32]:
    if share == 1:
        return np.ones_like(advantages)
    sizes = np.abs(advantages)
    sizes += _FLOOR * sizes.mean() + 1e-8
    return np.asarray(np.minimum(sizes * (share / sizes.mean()), 1), np.float32)


def minibatches(
    rollout: Rollout,
    epochs: int,
    size: int,
    share: float,
    random: np.random.Generator,
    normalise: bool,
    device: torch.device,
) -> Iterator[Minibatch]:
    """Each epoch draws about `share` of the decisions, by importance sampling.

    A decision's gradient grows with its advantage, for the policy and the value alike. So it is
    drawn with a chance that does too, and weighted by the inverse. Unlike keeping only the largest
    advantages, that leaves the expected gradient as it was.
    """
    advantages = rollout.advantages
    if normalise:
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    chance = _chances(advantages, share)
    for _ in range(epochs):
        drawn = random.permutation(np.flatnonzero(random.random(len(chance), np.float32) < chance))
        if len(drawn) < 2:  # too few for a layer such as BatchNorm
            continue
        for rows in np.array_split(drawn, max(1, round(len(drawn) / max(size, 3)))):
            weights = 1 / chance[rows]
            floats = (rollout.log_probs, rollout.values, rollout.returns, advantages)
            stacked = np.stack([*(each[rows] for each in floats), weights / weights.sum()])
            yield Minibatch(
                rows,
                rollout.observations.take(rows, axis=0),
                rollout.masks.take(rows, axis=0).view(np.int8),
                rollout.actions[rows],
                *torch.as_tensor(stacked, device=device),
            )
