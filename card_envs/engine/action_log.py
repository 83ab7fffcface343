"""The past of each table of a batch: where its game began, and every move since."""

import numpy as np
from numpy.typing import NDArray

from card_envs.engine.buffers import OwnsArrays
from card_envs.engine.game import Game
from card_envs.engine.moves import BLOCK, action_of, in_blocks, move_at, move_type, mover_of
from card_envs.engine.table import Origin, Table

NOT_DEALT = -1


class ActionLog(OwnsArrays):
    """Each table's moves, which kernels write as they play. Every row has room for one more."""

    def __init__(self, game: Game, count: int) -> None:
        self.moves = np.zeros((1, count, BLOCK), move_type(len(game.actions)))
        self.lengths = np.zeros(count, np.int64)
        self.dealt_with = np.full(count, NOT_DEALT, np.int64)
        self.origins: dict[int, Origin] = {}
        """Where the games began that were not dealt."""

    def deal(self, seeds: NDArray[np.int64], where: NDArray[np.bool_]) -> None:
        """Begin these rows anew, as games dealt with these seeds."""
        np.copyto(self.dealt_with, seeds, where=where)
        self.lengths[where] = 0

    def load(self, row: int, table: Table) -> None:
        """Take over a table's origin and moves."""
        blocks = in_blocks(table.movers, table.actions_played)
        while len(self.moves) <= len(blocks):
            self.grow()
        self.moves[: len(blocks), row] = blocks
        self.lengths[row], self.dealt_with[row] = len(table.actions_played), NOT_DEALT
        self.origins[row] = table.origin

    def switch_off(self) -> None:
        """Keep no moves, in an `AgentBatch` whose past nobody will read."""
        self.moves = self.moves[:0]

    def make_room(self, row: int) -> None:
        """Grow if this row is full."""
        if self.lengths[row] == len(self.moves) * BLOCK:
            self.grow()

    def grow(self) -> None:
        """Double the room of every row."""
        longer = np.zeros((2 * len(self.moves), *self.moves.shape[1:]), self.moves.dtype)
        longer[: len(self.moves)] = self.moves
        self.moves = longer

    def between(self, row: int, start: int, stop: int) -> tuple[list[int], list[int]]:
        """Who made these moves of a row, and their actions."""
        moves = move_at(self.moves, row, np.arange(start, stop))
        return mover_of(moves).tolist(), action_of(moves).tolist()
