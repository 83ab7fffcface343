"""A puzzle: one decision, with the value of each legal move."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from card_envs.agents.text import read_move
from card_envs.engine.agent_batch import AgentBatch
from card_envs.engine.checks import IllegalMove, choice
from card_envs.engine.decisions import Decisions
from card_envs.engine.game_batch import Numbers
from card_envs.engine.table import Table


@dataclass(frozen=True)
class Puzzle:
    """A decision in a game under the default options, with the value of each legal move."""

    game: str
    """The game's id."""
    players: int
    """The seats at the table."""
    seed: int
    """The seed of the deal."""
    actions: tuple[str, ...]
    """The names of the actions that lead from the deal to the decision."""
    values: dict[str, float]
    """By each legal move's name, the return that a search expects after it. Model-labelled."""
    noise: float
    """The standard error of the best move's lead over a random one."""

    def table(self) -> Table:
        """A new table at the decision, with its history."""
        table = Table(self.game, self.seed, players=self.players)
        for action in self.actions:
            table.play(action)
        return table

    def read(self, reply: str) -> str | None:
        """The name of the move that a language model's reply chooses, or None if it is unusable."""
        table = self.table()
        with suppress(IllegalMove):
            return table.action_names[read_move(table, reply)]
        return None

    def score(self, move: str | None) -> float:
        """1 less a move's regret, in units of a random move's. None counts as the worst move."""
        values = self.values.values()
        value = min(values) if move is None else self.values[choice("move", move, self.values)]
        return (value - fmean(values)) / (max(values) - fmean(values))


def legal_moves(table: Table) -> list[str]:
    """The names of the legal actions, in the order of their numbers."""
    return [table.action_names[action] for action in table.legal_actions()]


def decisions_at(tables: Sequence[Table], seeds: Numbers) -> Decisions:
    """The decisions that wait at tables of one game, each as its seat's first."""
    batch = AgentBatch(tables[0].ref, [table.checked_rules for table in tables], len(tables), [])
    for row, table in enumerate(tables):
        batch.games.load(row, table)
    batch.begin(seeds, np.ones(len(tables), np.bool_))
    return batch.decisions(np.arange(len(tables)))
