"""The Gymnasium environment: one learner, with the other seats played inside."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from card_envs.adapters import shared
from card_envs.adapters.keywords import HasKeywords
from card_envs.adapters.learners import Learners
from card_envs.engine.checks import checked_seed
from card_envs.engine.interrupts import uninterrupted
from card_envs.engine.table import Table

Observation = NDArray[Any]


class LearnerEnv(HasKeywords, gymnasium.Env[Observation, Any]):
    """One learner among opponents. Make one with `card_envs.gym_env`."""

    metadata = {"render_modes": shared.RENDER_MODES, "render_fps": shared.RENDER_FPS}  # noqa: RUF012

    def __init__(self, learners: Learners, render_mode: str | None = None) -> None:
        self._learners = learners
        self._screen = shared.Screen(render_mode)
        self._mask: NDArray[np.int8] | None = None
        self.render_mode = self._screen.mode
        self.observation_space = shared.observation_box(learners.batch.game, learners.dtype)
        self.action_space = gymnasium.spaces.Discrete(len(learners.batch.game.actions))
        self._fix_keywords(render_mode=self.render_mode)

    @property
    def seat(self) -> int:
        """The learner's seat in this game."""
        return int(self._learners.seats[0])

    @property
    def table(self) -> Table:
        """A copy of the game in progress, with its history."""
        self.action_masks()
        return self._learners.table(0)

    def action_masks(self) -> NDArray[np.bool_]:
        """The learner's legal actions."""
        if self._mask is None:
            raise shared.NeedsReset(shared.NEEDS_RESET)
        return self._mask.astype(np.bool_)

    @uninterrupted
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal, or start from `options["position"]`, and play on until the learner decides."""
        number = None if seed is None else checked_seed(seed)
        everywhere = self._learners.everywhere
        starts = self._learners.checked_starts([self._position_in(options)], everywhere)
        super().reset(seed=number)
        if number is not None:
            self._learners.seed(number)
        self._learners.reset(everywhere, starts)
        return self._observe()

    @uninterrupted
    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Make the learner's decision, and the opponents' until its next one."""
        if not self._learners.live[0]:
            raise shared.NeedsReset(shared.NEEDS_RESET)
        number = self._learners.batch.game.action_number(action)
        outcome = self._learners.step([number], self._learners.everywhere)
        observation, info = self._observe()
        if outcome.forfeits:
            info["illegal_move"] = True
        ended = bool(outcome.terminated[0]), bool(outcome.truncated[0])
        return observation, float(outcome.rewards[0]), *ended, info

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        observations, masks = self._learners.observe()
        self._mask = masks[0]
        if self.render_mode == "human":
            self.render()
        return observations[0], {"action_mask": masks[0].copy(), "seat": self.seat}

    def render(self) -> Any:
        """Show what the learner can see."""
        return self._screen.show(self.table, self.seat)

    def _repr_svg_(self) -> str | None:
        return None if self._mask is None else self.table.svg(self.seat)

    def close(self) -> None:
        self._screen.close()
