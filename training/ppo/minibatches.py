"""Which of a rollout's decisions each gradient step learns from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from card_envs.selfplay import Rollout
from card_envs.training.parallel.ranks import Ranks

_BLOCK = 64
_FLOOR = 0.25  # of the mean advantage's size is added to each, so that no weight gets very large


class Minibatch(NamedTuple):
    """The decisions of one gradient step, each array with a row for each."""

    rows: NDArray[np.int64]
    """Their places in the rollout."""
    observations: NDArray[np.int8]
    """What the deciding seat knew, in the game's own frame."""
    masks: NDArray[np.int8]
    """The legal actions, in the game's own frame."""
    actions: NDArray[np.int64]
    """The action that was taken, in the game's own frame."""
    log_probs: Tensor
    """Its log-probability when it was taken."""
    values: Tensor
    """The value's estimate at that time."""
    returns: Tensor
    """The value's target."""
    advantages: Tensor
    """The advantages, normalised over the rollout."""
    weights: Tensor
    """Each decision's weight in the loss. They sum to 1."""
    hands: Tensor | None = None
    """With `needs_hands`: how many of each card each seat holds, in the canonical frame.

    Its shape is (rows, seats, cards). Seat 0 is the deciding one, and the others count to its left.
    """


def _chances(advantages: NDArray[np.float32], share: float) -> NDArray[np.float32]:
    if share == 1 or not len(advantages):
        return np.ones_like(advantages)
    sizes = np.abs(advantages)
    sizes += _FLOOR * sizes.mean() + 1e-8
    return np.asarray(np.minimum(sizes * (share / sizes.mean()), 1), np.float32)


def split(rows: NDArray[np.int64], size: int, parts: int) -> list[NDArray[np.int64]]:
    """Parts of about `size`. Large ones come in few lengths, and leave out less than a block.

    In bfloat16, PyTorch compiles a kernel for each new shape, which costs ten times the product.
    """
    block = _BLOCK if min(len(rows), size) >= 8 * _BLOCK and len(rows) >= parts * _BLOCK else 1
    blocks = rows[: len(rows) // block * block].reshape(-1, block)
    return [each.ravel() for each in np.array_split(blocks, parts)]


def minibatches(
    rollout: Rollout,
    epochs: int,
    size: int,
    share: float,
    random: np.random.Generator,
    normalise: bool,
    device: torch.device,
    ranks: Ranks,
) -> Iterator[Minibatch | None]:
    """Each epoch draws about `share` of the decisions, by importance sampling.

    A decision's gradient grows with its advantage, for the policy and the value alike. So it is
    drawn with a chance that does too, and weighted by the inverse. Unlike keeping only the largest
    advantages, that leaves the expected gradient as it was.

    Every process gets as many minibatches. One that has too few decisions for one gets None.
    """
    advantages = rollout.advantages
    if normalise and len(advantages):
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    chance = _chances(advantages, share)
    for _ in range(epochs):
        drawn = random.permutation(np.flatnonzero(random.random(len(chance), np.float32) < chance))
        mean = ranks.sum(np.array([len(drawn)]))[0] / ranks.size
        for rows in split(drawn, size, max(1, round(mean / max(size, 3)))):
            if len(rows) < 2:  # too few for a layer such as BatchNorm
                yield None
                continue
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
