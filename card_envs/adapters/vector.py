"""The Gymnasium `VectorEnv`: a learner at each table of one batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from card_envs.adapters import shared
from card_envs.adapters.batch_arrays import BatchArrays
from card_envs.adapters.keywords import HasKeywords
from card_envs.adapters.learners import Learners
from card_envs.adapters.single import LearnerEnv, Observation
from card_envs.engine.buffers import OwnsArrays
from card_envs.engine.checks import checked_seed, choice, one_for_each, whole_number
from card_envs.engine.game_batch import Flags
from card_envs.engine.interrupts import uninterrupted

Infos = dict[str, Any]


class LearnerVectorEnv(
    BatchArrays, HasKeywords, OwnsArrays, VectorEnv[Observation, Any, NDArray[Any]]
):
    """A learner among opponents at each table. Make one with `gymnasium.make_vec`.

    With the same seed and actions, it plays as a `SyncVectorEnv` of `gym_env`s does. Every array
    that it returns is fresh.
    """

    def __init__(
        self,
        learners: Learners,
        render_mode: str | None,
        autoreset_mode: object,
        max_episode_steps: object,
    ) -> None:
        known = [mode.value for mode in AutoresetMode]
        value = getattr(autoreset_mode, "value", autoreset_mode)
        self._mode = AutoresetMode(choice("autoreset_mode", value, known))
        self._learners, self._screen = learners, shared.Screen(render_mode)
        self._masks: NDArray[np.int8] | None = None
        self._over = np.zeros(learners.count, np.bool_)  # reported as ended, and not dealt again
        self._limit, self._elapsed = 0, np.zeros(learners.count, np.int64)
        if max_episode_steps not in (None, -1):  # as in `gymnasium.make`
            self._limit = whole_number("max_episode_steps", max_episode_steps, 1, 2**62)
        self.metadata = {**LearnerEnv.metadata, "autoreset_mode": self._mode}
        self.num_envs, self.render_mode = learners.count, self._screen.mode
        self.single_observation_space = shared.observation_box(learners.batch.game, learners.dtype)
        self.single_action_space = Discrete(len(learners.batch.game.actions))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._fix_keywords(
            num_envs=self.num_envs,
            render_mode=self.render_mode,
            autoreset_mode=self._mode,
            max_episode_steps=max_episode_steps,
        )

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions at each table. A game that is over has none."""
        return self._last_masks().astype(np.bool_)

    def _last_masks(self) -> NDArray[np.int8]:
        if self._masks is None:
            raise shared.NeedsReset(shared.NEEDS_RESET)
        return self._masks

    @uninterrupted
    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Infos | None = None
    ) -> tuple[Observation, Infos]:
        """Deal at all tables, or at those that `options["reset_mask"]` chooses.

        `options["position"]` is a position to start from, or a list with one for each table.
        """
        learners, chosen = self._learners, self._learners.everywhere
        position = self._position_in(options, "reset_mask")
        if options and "reset_mask" in options:
            chosen = one_for_each("reset_mask", options["reset_mask"], len(chosen), "b", "booleans")
        if self._masks is None and not chosen.all():
            raise shared.NeedsReset(
                "The first reset() must deal at every table: leave out reset_mask."
            )
        seeds = self._seeds(seed)
        starts = learners.checked_starts(position, chosen)
        if seeds and seeds[0] is not None:
            super().reset(seed=seeds[0])
        for row, number in enumerate(seeds):
            if chosen[row] and number is not None:
                learners.seed_table(row, number)
        self._deal(chosen, starts)
        return self._observe(chosen)

    def _deal(self, where: Flags, starts: dict[int, object] | None = None) -> None:
        self._over = self._over & ~where
        self._elapsed[where] = 0
        self._learners.reset(where, starts)

    def _seeds(self, seed: Any) -> list[int | None]:
        if seed is None:
            return []
        if isinstance(seed, list | tuple | range) or np.ndim(seed):
            each = one_for_each("seed", np.array(seed, object), self.num_envs, "O", "numbers")
            return [None if number is None else checked_seed(number) for number in each]
        first = checked_seed(seed)
        return [checked_seed(first + row) for row in range(self.num_envs)]

    @uninterrupted
    def step(self, actions: Any) -> tuple[Observation, NDArray[np.float32], Flags, Flags, Infos]:
        """Make each learner's decision. Under next-step resets, a finished table deals instead."""
        self._last_masks()
        learners, waiting = self._learners, self._over
        if self._mode is AutoresetMode.DISABLED and waiting.any():
            raise shared.NeedsReset(f"Table {waiting.argmax()}: {shared.NEEDS_RESET}")
        outcome = learners.step(actions, ~waiting)
        truncated = outcome.truncated
        if self._limit:
            self._elapsed += 1
            truncated = truncated | (self._elapsed >= self._limit) & ~waiting
        self._over = outcome.terminated | truncated
        extra: Infos = {}
        if outcome.forfeits:
            illegal = np.isin(np.arange(self.num_envs), outcome.forfeits)
            extra = _marked(illegal, illegal_move=illegal)
        if np.count_nonzero(waiting):
            self._deal(waiting)
        elif self._mode is AutoresetMode.SAME_STEP and self._over.any():
            extra = self._deal_at_once(extra)
        observations, infos = self._observe(learners.everywhere)
        return observations, outcome.rewards, outcome.terminated, truncated, infos | extra

    def _deal_at_once(self, forfeits: Infos) -> Infos:
        """Deal where the game is over, and return what the learners last saw there."""
        over = self._over
        observations, infos = self._observe(over)
        last = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(over):
            last[row] = observations[row]
        self._deal(over)
        return _marked(over, final_obs=last, final_info=infos | forfeits)

    def _observe(self, where: Flags) -> tuple[Observation, Infos]:
        observations, self._masks = self._learners.observe()
        if self.render_mode == "human":
            self.render()
        seats = self._learners.seats.copy()
        return observations, _marked(where, action_mask=self._masks.copy(), seat=seats)

    def render(self) -> tuple[Any, ...]:
        """Show what each learner can see."""
        self._last_masks()
        table, seats = self._learners.table, self._learners.seats.tolist()
        return tuple(self._screen.show(table(row), seat) for row, seat in enumerate(seats))

    def close_extras(self, **kwargs: Any) -> None:
        self._screen.close()


def _marked(where: Flags, **values: Any) -> Infos:
    """Infos in Gymnasium's form: beside each key, `_key` says which tables have it."""
    marks = {f"_{key}": where.copy() for key in values}
    return values | marks if np.count_nonzero(where) else {}
