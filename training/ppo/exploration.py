"""Kinds of action: keeping each in use at first, and later doing without some.

A move of several decisions, such as a trade, goes badly while its later decisions are random. The
learner then drops its first one, and never learns the rest. An entropy bonus that is strong enough
to prevent that blurs every choice. `neglect` asks only that a kind is used somewhere.

Later, copies of one policy settle on conventions, such as accepting each other's offers, and are
lost among seats that lack them. `drop_kinds` makes such seats out of the learner's own.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from card_envs.core.chance import SEEDS, mix_many
from card_envs.training.ppo.legal import LegalActions

_TINY = 1e-20


def kinds_of(actions: Sequence[str]) -> NDArray[np.int64]:
    """Each action's kind as a number. Those whose names begin with one word are of one kind."""
    return np.unique([name.split()[0] for name in actions], return_inverse=True)[1]


def neglect(
    legal: LegalActions, kinds: NDArray[np.int64], chances: Tensor, weights: Tensor, least: float
) -> Tensor:
    """How far, in logarithms, kinds fall short of `least` times their use if all were as likely."""
    totals = legal.sum_by_kind(chances, kinds)
    offered = (legal.sum_by_kind(torch.ones_like(chances), kinds) > 0).float()
    even, used = (
        (weights[:, None] * each).sum(0)
        for each in (offered / offered.sum(1, keepdim=True), totals)
    )
    return (even * ((least * even + _TINY) / (used + _TINY)).log().relu()).sum()


def drop_kinds(
    masks: NDArray[Any], kinds: NDArray[np.int64], seeds: NDArray[np.int64], chance: float
) -> NDArray[Any]:
    """Each mask without the kinds that its seed drops, unless that would leave no action."""
    count = int(kinds.max()) + 1
    draws = mix_many(seeds.repeat(count), np.tile(np.arange(count), len(seeds)))
    left = masks * (draws >= chance * SEEDS).reshape(-1, count)[:, kinds]
    return np.where(left.any(axis=1, keepdims=True), left, masks)
