"""From the decisions of many seats at many tables to each seat's own returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.engine.game_batch import Flags

Columns = dict[str, NDArray[Any]]
"""Arrays with a row for each decision."""

_Floats = NDArray[np.float32]
_OPEN, _CUT, _KNOWN = range(3)  # what followed a seat's decision: nothing yet, truncation, or more


@dataclass(frozen=True)
class _Step:
    """Some decisions, at most one for each seat of each table, and the games that they ended."""

    decisions: Columns
    rewards: _Floats
    terminated: Flags
    truncated: Flags
    earned: _Floats | float = 0.0
    """What each decision's seat was paid since, in steps that are no longer kept."""


class Trajectories:
    """Keeps decisions until their returns are known, by generalised advantage estimation.

    A seat's trajectory is its own decisions: the discount and lambda apply from one to its next,
    and each earns all that the seat is paid meanwhile, whoever moved. So no value is ever needed
    for a seat that is not to move, where a critic has had no training:

    - Each seat's latest decision waits, and its earlier ones bootstrap from that one's value.
    - When a game is truncated, each seat's last decision keeps its value as its return.

    With `whole_games`, every decision waits for its game's end, and its return is all that follows.
    """

    def __init__(self, whole_games: bool = False) -> None:
        self._whole_games = whole_games
        self._steps: list[_Step] = []

    def add(
        self, decisions: Columns, rewards: _Floats, terminated: Flags, truncated: Flags
    ) -> None:
        """Note a step's decisions, which have `tables`, `seats` and `values`, and what it ended.

        `rewards` has shape (tables, seats).
        """
        self._steps.append(_Step(decisions, rewards, terminated, truncated))

    def end(self, rewards: _Floats, terminated: Flags, truncated: Flags) -> None:
        """Note rewards and the ends of games, apart from any decision."""
        if self._steps:
            none = {name: column[:0] for name, column in self._steps[-1].decisions.items()}
            self.add(none, rewards, terminated, truncated)

    def take(self, gamma: float, gae_lambda: float) -> Columns:
        """The decisions that need not wait, in order, with their `returns` and `advantages`."""
        returns, waiting = self._returns(gamma, gae_lambda)
        columns = {
            name: np.concatenate([step.decisions[name] for step in self._steps])
            for name in self._steps[0].decisions
        }
        last = self._steps[-1]
        none = np.zeros_like(last.terminated)
        self._steps = [
            _Step(_rows(columns, waiting), 0 * last.rewards, none, none, returns[waiting])
        ]
        columns |= {"returns": returns, "advantages": returns - columns["values"]}
        return _rows(columns, ~waiting)

    def _returns(self, gamma: float, gae_lambda: float) -> tuple[_Floats, Flags]:
        """Each decision's return, so far if it must wait, and whether it must. Works backwards."""
        targets = np.zeros(self._steps[-1].rewards.shape, np.float32)
        sequels = np.full(targets.shape, _OPEN)
        returns, waiting = [], []
        for step in reversed(self._steps):
            targets[step.terminated] = 0
            targets += step.rewards
            sequels[step.terminated], sequels[step.truncated] = _KNOWN, _CUT
            movers = step.decisions["tables"], step.decisions["seats"]
            values, sequel = step.decisions["values"], sequels[movers]
            returns.append(np.where(sequel == _CUT, values, targets[movers] + step.earned))
            waiting.append(sequel == _OPEN)
            if not self._whole_games:
                advantages = np.where(waiting[-1], 0, returns[-1] - values)
                targets[movers] = gamma * (values + gae_lambda * advantages)
                sequels[movers] = _KNOWN
        return np.concatenate(returns[::-1]), np.concatenate(waiting[::-1])


def _rows(columns: Columns, chosen: Flags) -> Columns:
    rows = np.flatnonzero(chosen)
    return {name: column.take(rows, axis=0) for name, column in columns.items()}
