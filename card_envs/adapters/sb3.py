"""The Stable-Baselines3 `VecEnv`: a learner at each table of one batch."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from card_envs.adapters import shared
from card_envs.adapters.batch_arrays import BatchArrays
from card_envs.adapters.keywords import HasKeywords
from card_envs.adapters.learners import Learners
from card_envs.engine.buffers import OwnsArrays
from card_envs.engine.checks import checked_seed
from card_envs.engine.interrupts import uninterrupted


class LearnerVecEnv(BatchArrays, HasKeywords, OwnsArrays, VecEnv):
    """A learner among opponents at each table. Make one with `card_envs.vec_env`.

    Every array that it returns is fresh.
    """

    def __init__(self, learners: Learners, render_mode: str | None = None) -> None:
        self._learners, self._screen = learners, shared.Screen(render_mode)
        self.render_mode = self._screen.mode
        self._masks: NDArray[np.int8] | None = None
        self._actions: object = None
        self._lengths, self._returns = np.zeros(learners.count, np.int64), np.zeros(learners.count)
        game = learners.batch.game
        actions: gymnasium.Space[Any] = gymnasium.spaces.Discrete(len(game.actions))
        super().__init__(learners.count, shared.observation_box(game, learners.dtype), actions)
        vars(self)["metadata"]["render_fps"] = shared.RENDER_FPS
        self._fix_keywords(count=learners.count, seed=None, render_mode=self.render_mode)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Start the deals anew, from the next `reset` on."""
        number = checked_seed(seed)
        self._learners.seed(number)
        return [number] * self.num_envs

    @uninterrupted
    def reset(self) -> NDArray[Any]:
        """Deal at all tables, or start from the `position` that `set_options` has given."""
        self._start()
        return self._observed()

    def _start(self) -> None:
        learners, options = self._learners, self._options
        self._reset_options()
        positions = [self._position_in(each) for each in options]
        starts = learners.checked_starts(positions, learners.everywhere)
        self._lengths[:] = self._returns[:] = 0
        learners.reset(learners.everywhere, starts)

    def _observed(self) -> NDArray[Any]:
        observations, self._masks = self._learners.observe()
        if self.render_mode == "human":
            self.render()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    @uninterrupted
    def step_wait(self) -> VecEnvStepReturn:
        """Make each learner's decision, and deal again where a game ends."""
        learners = self._learners
        outcome = learners.step(self._actions, learners.everywhere)
        done = outcome.terminated | outcome.truncated
        self._lengths += 1
        self._returns += outcome.rewards
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(rows := done.nonzero()[0]):
            ends = (
                each[rows].tolist() for each in (self._returns, self._lengths, outcome.truncated)
            )
            for row, last, paid, length, truncated in zip(
                rows.tolist(), learners.observations_at(done), *ends, strict=True
            ):
                infos[row] = {
                    "episode": {"r": paid, "l": length},  # a monitor's, but for the time
                    "terminal_observation": last,
                    "TimeLimit.truncated": truncated,
                }
            for row in outcome.forfeits:
                infos[row]["illegal_move"] = True
            self._lengths[rows] = self._returns[rows] = 0
            learners.reset(done)
        return self._observed(), outcome.rewards, done, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions at each table, after any automatic reset."""
        if self._masks is None:
            raise RuntimeError(shared.NEEDS_RESET)
        return self._masks.astype(np.bool_)

    def _rows(self, indices: VecEnvIndices) -> NDArray[np.int64]:
        rows = np.arange(self.num_envs)
        return rows if indices is None else rows[list(self._get_indices(indices))]

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call `action_masks` or `render` for each of these tables."""
        rows = self._rows(indices)
        if (args or kwargs) and method_name in ("action_masks", "render"):
            raise TypeError(f"The tables' {method_name}() takes no arguments.")
        if method_name == "action_masks":
            return list(self.action_masks() if indices is None else self.action_masks()[rows])
        if method_name == "render":
            self.action_masks()
            table, seats = self._learners.table, self._learners.seats
            return [self._screen.show(table(row), int(seats[row])) for row in rows.tolist()]
        raise AttributeError(
            f"The tables have action_masks() and render(), but no method {method_name!r}."
        )

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        if self.render_mode != "rgb_array":
            raise ValueError("Images need an environment made with render_mode='rgb_array'.")
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute or keyword, once for each of these tables."""
        if attr_name == "opponents":
            return self._get_opponents(self._rows(indices))
        return [getattr(self, attr_name)] * len(self._rows(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set `opponents` at these tables, or another attribute for the whole batch."""
        rows = self._rows(indices)
        if attr_name == "opponents":
            self._set_opponents(value, rows)
        elif len(set(rows.tolist())) != self.num_envs:
            raise ValueError("The tables are one batch, so an attribute is set for all or none.")
        else:
            setattr(self, attr_name, value)

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: Any = None
    ) -> list[bool]:
        return [False] * len(self._rows(indices))

    def close(self) -> None:
        self._screen.close()
