"""Choosing an action by a function that scores each legal one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.core.bits import lowest, read_bits
from card_envs.core.chance import SEEDS, mix
from card_envs.core.compiler.jit import compiled
from card_envs.core.state import WORD_BITS

Score = Callable[[NDArray[np.int8], int, float], float]
"""From an observation, a legal action and a random number below 1 to how good that action is."""


@compiled
def best_action(observation: Any, mask: Any, seed: int, score: Score) -> int:
    """The legal action with the highest score. The seed breaks ties."""
    noise, best, best_score = mix(seed, 0) / SEEDS, 0, -np.inf
    for start in range(0, len(mask), WORD_BITS):
        legal = read_bits(mask, start, min(WORD_BITS, len(mask) - start))
        while legal:
            action, legal = start + lowest(legal), legal & legal - 1
            value = score(observation, action, noise) + 1e-6 * mix(seed, 1 + action) / SEEDS
            if value > best_score:
                best, best_score = action, value
    return best
