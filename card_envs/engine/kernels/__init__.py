"""The compiled entry points, built for one game by closing over its functions.

They trust their arguments. Each is compiled when first called, for the one signature that `Table`
and `Tables` use.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from card_envs.core.compiler.jit import built_for, kernel
from card_envs.core.driving import Kernel
from card_envs.engine.kernels import agents, replaying, states, stepping
from card_envs.engine.kernels.agents import GO_ON, LOG_FULL, OUTSIDE, SERVED, WAIT
from card_envs.engine.kernels.parts import Parts
from card_envs.engine.kernels.stepping import OVER, REFUSED

__all__ = ["GO_ON", "LOG_FULL", "OUTSIDE", "OVER", "REFUSED", "SERVED", "WAIT", "Kernels", "Parts"]


def _on_first_use(build: Callable[[Parts], Kernel]) -> cached_property[Kernel]:
    return cached_property(lambda self: kernel(self.game.name)(build(self.game)))


class Kernels:
    """One game's kernels."""

    def __init__(self, game: Parts) -> None:
        self.game = game

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernels, (self.game,)  # what is built stays in this process

    deal = _on_first_use(states.deal)
    observe_rows = _on_first_use(states.observe_rows)
    progress = _on_first_use(states.progress)
    resample = _on_first_use(states.resample)
    resample_from = _on_first_use(states.resample_from)
    returns = _on_first_use(states.returns)
    settle = _on_first_use(states.settle)

    random_actions = _on_first_use(stepping.random_actions)
    first_refused = _on_first_use(stepping.first_refused)
    step = _on_first_use(stepping.step)

    waiting = _on_first_use(agents.waiting)
    gather = _on_first_use(agents.gather)
    serve = _on_first_use(agents.serve)
    autoplay = _on_first_use(agents.autoplay)

    unroll = _on_first_use(replaying.unroll)
    tally = _on_first_use(replaying.tally)

    @cached_property
    def play(self) -> Kernel:
        entry = kernel(self.game.name)(stepping.play(self.game))
        return built_for(entry, np.zeros(1, self.game.state), 0)

    @cached_property
    def observe(self) -> Kernel:
        entry, row = kernel(self.game.name)(states.observe(self.game)), np.zeros(1, np.int8)
        return built_for(entry, np.zeros(1, self.game.state), 0, row, row)
