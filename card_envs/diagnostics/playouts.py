"""Playing games out at random, in compiled code."""

from functools import cache
from typing import SupportsIndex

from card_envs.core.chance import mix, reseed
from card_envs.core.compiler.jit import kernel
from card_envs.core.driving import Array, Kernel, advance
from card_envs.core.state import is_over, random_legal
from card_envs.engine.checks import checked_seed, whole_number
from card_envs.engine.game import Game
from card_envs.engine.table import Table


def random_playouts(table: Table, count: SupportsIndex, seed: SupportsIndex | None = 0) -> int:
    """Play `count` copies of a table to the end at random, and return the number of moves made."""
    playouts, number = whole_number("count", count, 0, 10**9), checked_seed(seed)
    return int(_kernel(table.definition)(table.states.repeat(2), playouts, number))


@cache
def _kernel(game: Game) -> Kernel:
    apply, allow_actions = game.apply, game.allow_actions

    def play_out(states: Array, playouts: int, seed: int) -> int:
        moves = 0
        for playout in range(playouts):
            states[1] = states[0]
            state, playout_seed = states[1], mix(seed, playout)
            reseed(state, mix(playout_seed, 0))
            while not is_over(state):
                moves += 1
                advance(state, random_legal(state, mix(playout_seed, moves)), apply, allow_actions)
        return moves

    return kernel(game.name)(play_out)
