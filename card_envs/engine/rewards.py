"""Rewards for learning: shaping by a game's progress, and a researcher's own function."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from card_envs.core.driving import no_progress
from card_envs.engine.checks import real_number, shown
from card_envs.engine.game_batch import Flags, GameBatch, Numbers

Floats = NDArray[np.float32]
PATIENCE = 25
"""Decisions for each of the learner's seats, after which a game without progress is truncated.

A `shaping` below 1 divides it: the less progress counts, the longer a game may do without.
"""
CONSOLATION = 0.4
"""Times `shaping`, what every seat is paid when a game or a round is won.

Without it a stall is no worse than a loss, and seats that can't win would hold up a table for ever.
"""


@dataclass(frozen=True)
class Transition:
    """One decision of the learner at each table, with all that followed until its next."""

    observations: NDArray[np.int8]
    """What the deciding seat knew."""
    seats: Numbers
    """The seat that decided."""
    actions: Numbers
    """The action that it took."""
    action_names: tuple[str, ...]
    """Every action's name, by number."""
    learners: Flags
    """Which seats the learner plays, with shape (tables, seats)."""
    rewards: Floats
    """What each seat would be paid without the function, with shape (tables, seats)."""
    terminated: Flags
    """Where the game was won."""
    truncated: Flags
    """Where the game was cut off."""


Reward = Callable[[Transition], ArrayLike]
"""A function that gives what a transition pays every seat, with shape (tables, seats)."""


class Rewarder:
    """Pays a batch's transitions. Call `before` ahead of each, and `after` once it is played.

    With `shaping`, a seat also gets that many times the growth of its lead in the game's
    `progress`, and a game ends once no seat has beaten its own best progress for a while.
    """

    def __init__(self, games: GameBatch, reward: Reward | None = None, shaping: float = 0) -> None:
        if reward is not None and not callable(reward):
            raise ValueError(f"reward is a function of a Transition, not {shown(reward)}.")
        self.reward, self.shaping = reward, real_number("shaping", shaping, 0, 100)
        self._shapes, game = bool(self.shaping), games.ref.game
        if self._shapes and game.progress is no_progress:
            raise ValueError(f"{game.id} has no shaping, since its Game gives no progress.")
        self.urgency = self.shaping
        """Takes the place of `shaping` in `PATIENCE` and a game's `CONSOLATION`, to outlast it."""
        self._best = np.full((len(games.states), games.players), -np.inf, np.float32)
        self._idle = np.zeros(len(games.states), np.int64)

    def __bool__(self) -> bool:
        return self._shapes or self.reward is not None

    def begin(self, where: Flags) -> None:
        """Note that these tables have new games."""
        if self._shapes:
            self._best[where], self._idle[where] = -np.inf, 0

    def before(self, games: GameBatch, actions: Numbers) -> None:
        """Note the decisions that are about to be made."""
        if self._shapes:
            self._progress = _progress(games)
            np.maximum(self._best, self._progress, out=self._best)
            if field := games.ref.game.round_points:
                self._points = games.states[field].copy()
        if self.reward:
            seats = games.states["seat"].astype(np.int64)
            self._decided = games.observe(seats)[0], seats, actions.copy(), games.ref.game.actions

    def after(
        self, games: GameBatch, learners: Flags, results: Floats, won: Flags, cut: Flags
    ) -> tuple[Floats, Flags]:
        """What every seat is paid, and where the game is truncated. `results` are the game's."""
        if self._shapes:
            progress, players = _progress(games), games.states["players"].astype(np.float32)
            gains, for_all = progress - self._progress, np.float32(CONSOLATION * self.urgency) * won
            if field := games.ref.game.round_points:
                points = (games.states[field] > self._points)[:, : games.players]
                redealt = np.flatnonzero(points.any(axis=1) & ~won)
                gains[redealt], self._best[redealt] = points[redealt], -np.inf
                for_all[redealt] = CONSOLATION * self.shaping
            others = (np.einsum("ts->t", gains)[:, None] - gains) / (players[:, None] - 1)
            seated = np.arange(games.players) < players[:, None]
            shaped = np.float32(self.shaping) * (gains - others) + for_all[:, None]
            results = results + shaped * seated
            self._idle = np.where((progress > self._best).any(axis=1), 0, self._idle + 1)
            patience = PATIENCE / min(self.urgency, 1) * np.count_nonzero(learners, axis=1)
            cut = cut | (self._idle > patience) & ~won
        if not self.reward:
            return results, cut
        step = Transition(*self._decided, learners, results, won, cut)
        own = replace(step, terminated=won.copy(), truncated=cut.copy(), rewards=results.copy())
        return _checked(self.reward(own), results.shape), cut


def _progress(games: GameBatch) -> Floats:
    progress = np.zeros((len(games.states), games.players), np.float32)
    games.ref.game.kernels.progress(games.states, progress)
    return progress


def _checked(answer: ArrayLike, shape: tuple[int, ...]) -> Floats:
    try:
        with np.errstate(over="ignore"):
            rewards = np.array(answer, np.float32)
    except (TypeError, ValueError):
        raise ValueError(f"reward must return numbers, not {shown(answer)}.") from None
    if rewards.shape != shape:
        raise ValueError(
            f"reward must pay every seat of every table, with shape {shape}, not {rewards.shape}."
        )
    if not np.isfinite(rewards).all():
        table, seat = np.argwhere(~np.isfinite(rewards))[0]
        raise ValueError(
            f"reward must be finite, not {rewards[table, seat]} for seat {seat} of table {table}."
        )
    return rewards
