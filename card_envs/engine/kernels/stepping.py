"""Kernels that make one move at each table, for `Table` and `Tables`.

Those for a batch take a range of rows, so that threads can share it.
"""

from card_envs.core import streams
from card_envs.core.bits import unsigned
from card_envs.core.chance import mix, side_number
from card_envs.core.compiler.prefetch import prefetch
from card_envs.core.driving import (
    Array,
    Kernel,
    accepts,
    advance,
    start_game,
    write_mask,
    write_observation,
)
from card_envs.core.state import final_return, is_over, random_legal
from card_envs.engine.kernels.parts import Parts
from card_envs.engine.moves import expect_move, note_move

OVER, REFUSED = -1, -2  # what `play` returns in place of a seat


def play(game: Parts) -> Kernel:
    """Make a move at a single table, and return the seat that decides next."""
    apply, allow_actions, is_misplay = game.apply, game.allow_actions, game.is_misplay

    def play(states: Array, action: int) -> int:
        state = states[0]
        if not accepts(state, action, is_misplay):
            return REFUSED
        advance(state, action, apply, allow_actions)
        return OVER if is_over(state) else int(state["seat"])

    return play


def random_actions(game: Parts) -> Kernel:
    """Write a random legal action for each row."""

    def random_actions(states: Array, actions: Array, start: int, stop: int) -> None:
        for row in range(unsigned(start), stop):
            prefetch(states, row + 16, 1)
            actions[row] = random_legal(states[row], side_number(states[row]))

    return random_actions


def first_refused(game: Parts) -> Kernel:
    """Find the first row that would refuse its action, or else return -1."""
    is_misplay, action_count = game.is_misplay, len(game.actions)

    def first_refused(states: Array, actions: Array, where: Array, start: int, stop: int) -> int:
        for row in range(unsigned(start), stop):
            prefetch(states, row + 16, 1)
            action = actions[row]
            if where[row] and not (
                0 <= action < action_count and accepts(states[row], action, is_misplay)
            ):
                return row
        return -1

    return first_refused


def step(game: Parts) -> Kernel:
    """Make a move in some rows, write what follows, and tell whether a row of the log is full."""
    deal, apply, allow_actions = game.deal, game.apply, game.allow_actions
    observe, size, action_count = game.observe, game.layout.size, len(game.actions)
    state_size = game.state.itemsize

    def step(
        states: Array,
        blank: Array,
        actions: Array,
        where: Array,
        autoreset: bool,
        seats: Array,
        observations: Array,
        masks: Array,
        rewards: Array,
        terminated: Array,
        truncated: Array,
        moves: Array,
        lengths: Array,
        dealt_with: Array,
        start: int,
        stop: int,
    ) -> bool:
        full = False
        for row in range(unsigned(start), stop):
            prefetch(states, row + 2, state_size)
            prefetch(observations, row + 2, size)
            expect_move(moves, lengths, row + 6)
            state = states[row]
            if where[row]:
                full |= note_move(moves, lengths, row, state["seat"], actions[row])
                advance(state, actions[row], apply, allow_actions)
            terminated[row] = state["winners"] != 0
            truncated[row] = is_over(state) and not state["winners"]
            if not where[row]:
                continue
            if is_over(state):
                for seat in range(state["players"]):
                    rewards[row, seat] = final_return(state, seat)
                if autoreset:
                    dealt_with[row], lengths[row] = mix(state["seed"], streams.AUTORESET), 0
                    start_game(states, row, blank, dealt_with[row], deal, allow_actions)
            seats[row] = state["seat"]
            write_observation(state, state["seat"], observations[row], size, observe)
            write_mask(state, state["seat"], masks[row], action_count)
        return full

    return step
