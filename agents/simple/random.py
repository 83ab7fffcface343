"""The random agent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.checks import checked_arrays
from card_envs.core.chance import mix, scaled
from card_envs.core.compiler.jit import kernel
from card_envs.engine.decisions import Decisions
from card_envs.engine.game_batch import GameBatch
from card_envs.engine.policies import UNIFORM, CompiledPolicy


class RandomAgent:
    """Takes each legal action equally often."""

    name = "random"

    def compiled_policy(self, games: GameBatch) -> CompiledPolicy:
        """Uniform play, which the engine's kernels make themselves."""
        return UNIFORM

    def act(self, decisions: Decisions) -> NDArray[np.int64]:
        """A legal action for each row."""
        _, masks, seeds = checked_arrays(decisions)
        actions = np.zeros(len(masks), np.int64)
        _pick(masks, seeds, actions)
        return actions


@kernel("agents")
def _pick(masks: Any, seeds: Any, actions: Any) -> None:
    for row in range(len(masks)):
        legal = 0
        for action in range(masks.shape[1]):
            legal += masks[row, action] != 0
        to_skip = scaled(mix(seeds[row], 0), legal)
        for action in range(masks.shape[1]):
            to_skip -= masks[row, action] != 0
            if to_skip < 0:
                actions[row] = action
                break
