"""Kernels that play logged games again, from their first states."""

from card_envs.core.driving import Array, Kernel, advance
from card_envs.engine.kernels.parts import Parts
from card_envs.engine.moves import action_of, move_at


def unroll(game: Parts) -> Kernel:
    """Play each row's moves, and list the state before each, one game after the other."""
    apply, allow_actions = game.apply, game.allow_actions

    def unroll(states: Array, moves: Array, lengths: Array, before: Array) -> None:
        written = 0
        for row in range(len(states)):
            for place in range(lengths[row]):
                before[written] = states[row]
                written += 1
                advance(states[row], action_of(move_at(moves, row, place)), apply, allow_actions)

    return unroll


def tally(game: Parts) -> Kernel:
    """Play each row's moves, and count each in the statistics of the seat that made it."""
    apply, allow_actions, tally = game.apply, game.allow_actions, game.tally
    assert tally is not None

    def tally_rows(states: Array, moves: Array, lengths: Array, counts: Array) -> None:
        for row in range(len(states)):
            state = states[row]
            for place in range(lengths[row]):
                action = action_of(move_at(moves, row, place))
                tally(state, action, counts[row, state["seat"]])
                advance(state, action, apply, allow_actions)

    return tally_rows
