"""The learners of the Gymnasium and Stable-Baselines3 environments: their steps and forfeits."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from card_envs.adapters import shared
from card_envs.engine.checks import IllegalMove, integers
from card_envs.engine.game_batch import Flags, Numbers
from card_envs.engine.kernels import WAIT
from card_envs.engine.learner_batch import LearnerBatch
from card_envs.engine.table import Table


class Outcome(NamedTuple):
    """What a step came to at each table."""

    rewards: NDArray[np.float32]
    terminated: Flags
    truncated: Flags
    forfeits: list[int]
    """The tables at which the learner made an illegal move."""


class Learners(LearnerBatch):
    """A `LearnerBatch` that takes an environment's steps, and gives its observations."""

    def __init__(
        self,
        *batch: Any,
        on_illegal: object = "forfeit",
        dtype: object = np.int8,
        **seating: Any,
    ) -> None:
        self._illegal_moves = shared.IllegalMoves(on_illegal)
        self.dtype = shared.observation_type(dtype)
        super().__init__(*batch, **seating)
        self.keywords = {
            **self.batch.games.rules(0),
            "game": self.batch.game.id,
            "seat": self._seat,
            "skip_forced": self.batch.skip_forced,
            "on_illegal": on_illegal,
            "dtype": self.dtype,
            "reward": self.rewarder.reward,
            "shaping": self.rewarder.shaping,
        }
        self.live = np.zeros(self.count, np.bool_)
        """Where a game waits for the learner."""

    def table(self, row: int) -> Table:
        """A copy of one of the games."""
        return self.batch.table(row)

    def reset(self, where: Flags, starts: Any = None) -> None:
        """Deal at these tables, which are live once their learners are to move."""
        self.live &= ~where  # should an opponent raise, it is not the learner's turn
        super().reset(where, starts)
        self.live |= where

    def step(self, actions: object, where: Flags) -> Outcome:
        """Play the learners' actions at these tables, and then the others' until they are back."""
        batch, numbers = self.batch, integers("actions", actions, self.count)
        if np.count_nonzero(where > self.live):  # `any` takes several times as long on a few rows
            raise shared.NeedsReset(shared.NEEDS_RESET)
        forfeits = self._forfeits(numbers, where)
        self.live ^= where
        moves = np.where(where, numbers, WAIT)
        for row in forfeits:
            moves[row] = WAIT
        if self.rewarder:
            self.rewarder.before(batch.games, numbers)
        batch.run(moves)
        rewards = np.empty(self.count, np.float32)
        won, cut = np.empty(self.count, np.bool_), np.empty(self.count, np.bool_)
        batch.game.kernels.settle(batch.states, self.seats, where, rewards, won, cut)
        if self.rewarder:
            self.paid, cut = self.rewarder.after(
                batch.games, self.own_seats(), self.results(), won, cut
            )
            rewards, cut = self.paid[np.arange(self.count), self.seats] * where, cut & where
        for row in forfeits:
            rewards[row], won[row], cut[row] = shared.FORFEIT, True, False
        self.live |= where ^ (won | cut)
        return Outcome(rewards, won, cut, forfeits)

    def _forfeits(self, actions: Numbers, where: Flags) -> list[int]:
        """The rows whose actions are illegal and forfeit. It raises before anything has changed."""
        batch, forfeits, row = self.batch, [], -1
        first_refused = batch.game.kernels.first_refused
        while (row := first_refused(batch.states, actions, where, row + 1, self.count)) >= 0:
            if self._illegal_moves.raises or not 0 <= actions[row] < len(batch.game.actions):
                place = f"Table {row}: " if self.count > 1 else ""
                raise IllegalMove(place + batch.table(row).refusal(int(actions[row])))
            forfeits.append(row)
        if forfeits:
            self._illegal_moves.warn()
        return forfeits

    def observe(self) -> tuple[NDArray[Any], NDArray[np.int8]]:
        """Fresh observations and masks for the learners. A finished game's mask is all zero."""
        observations, masks = self._observe(self.everywhere)
        if np.count_nonzero(self.live) < self.count:
            masks[~self.live] = 0
        return observations.astype(self.dtype, copy=False), masks

    def observations_at(self, where: Flags) -> NDArray[Any]:
        """A row for each of these tables."""
        return self._observe(where)[0].compress(where, axis=0).astype(self.dtype, copy=False)

    def _observe(self, where: Flags) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        game = self.batch.game
        observations = np.empty((self.count, game.layout.size), np.int8)
        masks = np.empty((self.count, len(game.actions)), np.int8)
        game.kernels.observe_rows(self.batch.states, self.seats, where, observations, masks)
        return observations, masks
