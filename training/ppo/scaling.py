"""Bringing a network's inputs to one size."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from card_envs.adapters.learners import Learners
from card_envs.agents.networks.canonicalizer import Canonicalizer
from card_envs.agents.networks.history import layout_with, network_arrays
from card_envs.agents.simple.random import RandomAgent
from card_envs.engine.agent_batch import ask
from card_envs.engine.kernels import OUTSIDE
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef

_TABLES, _LOOKS, _STEPS_BETWEEN = 128, 40, 25


def input_scale(
    game: str, variants: Sequence[Rules], canonicalizer: Canonicalizer
) -> NDArray[np.float32]:
    """The factors that bring every input to about 1 where it is not 0, judging by random play.

    That play is long, since tallies grow late in a game, and an input that it never shows counts as
    at its highest. A network that meets values far above 1 plays blindly.
    """
    player = RandomAgent()
    learners = Learners(GameRef(game), variants, max(_TABLES, len(variants)), [player], seed=0)
    squares, seen = np.zeros((2, len(canonicalizer.scale)))
    history = canonicalizer.history(learners.batch.game)
    for step in range(_LOOKS * _STEPS_BETWEEN):
        learners.reset(~learners.live)
        decisions = learners.batch.decisions(learners.batch.waiting(OUTSIDE))
        if step % _STEPS_BETWEEN == 0:
            observations = network_arrays(decisions, history=history)[0]
            inputs = canonicalizer.dense(observations, canonicalizer.frames(observations))
            squares += np.square(inputs).sum(axis=0)
            seen += np.count_nonzero(inputs, axis=0)
        learners.step(ask(player, decisions), learners.everywhere)
    highest = layout_with(learners.batch.game, history).high[canonicalizer.inputs[0]]
    squares += np.square(highest * canonicalizer.scale)
    return (canonicalizer.scale * np.sqrt((seen + 1) / squares)).astype(np.float32)
