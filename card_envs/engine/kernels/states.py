"""Kernels that make states, or read them: dealing, resampling, observing and paying."""

from card_envs.core import streams
from card_envs.core.chance import mix, reseed
from card_envs.core.driving import (
    Array,
    Kernel,
    start_game,
    update_legal,
    write_mask,
    write_observation,
)
from card_envs.core.state import final_return, is_over
from card_envs.engine.kernels.parts import Parts


def deal(game: Parts) -> Kernel:
    """Start a new game in some rows."""
    deal, allow_actions = game.deal, game.allow_actions

    def deal_rows(states: Array, blank: Array, seeds: Array, where: Array) -> None:
        for row in range(len(states)):
            if where[row]:
                start_game(states, row, blank, seeds[row], deal, allow_actions)

    return deal_rows


def resample(game: Parts) -> Kernel:
    """Draw afresh, in each row, all that a seat can't know."""
    resample, allow_actions = game.resample, game.allow_actions

    def resample_rows(states: Array, seats: Array, seeds: Array) -> None:
        for row in range(len(states)):
            state = states[row]
            reseed(state, mix(seeds[row], streams.HIDDEN_CARDS))
            resample(state, seats[row])
            reseed(state, seeds[row])  # as a table built from its position and this seed is
            update_legal(state, allow_actions)

    return resample_rows


def resample_from(game: Parts) -> Kernel:
    """Draw afresh, in each row, the hands from so many places to the left of the seat to move."""
    resample_from, allow_actions = game.resample_from, game.allow_actions
    assert resample_from is not None

    def resample_rows_from(states: Array, place: int, seeds: Array) -> None:
        for row in range(len(states)):
            state = states[row]
            reseed(state, mix(seeds[row], streams.HIDDEN_CARDS))
            resample_from(state, int(state["seat"]), place)
            reseed(state, seeds[row])
            update_legal(state, allow_actions)

    return resample_rows_from


def observe(game: Parts) -> Kernel:
    """Write a seat's observation and mask, at a single table."""
    observe, size, action_count = game.observe, game.layout.size, len(game.actions)

    def observe_one(states: Array, seat: int, observation: Array, mask: Array) -> None:
        write_observation(states[0], seat, observation, size, observe)
        write_mask(states[0], seat, mask, action_count)

    return observe_one


def observe_rows(game: Parts) -> Kernel:
    """Write a seat's observation and mask, in some rows."""
    observe, size, action_count = game.observe, game.layout.size, len(game.actions)

    def observe_rows(
        states: Array, seats: Array, where: Array, observations: Array, masks: Array
    ) -> None:
        for row in range(len(states)):
            if where[row]:
                write_observation(states[row], seats[row], observations[row], size, observe)
                write_mask(states[row], seats[row], masks[row], action_count)

    return observe_rows


def returns(game: Parts) -> Kernel:
    """Write every seat's return."""

    def returns(states: Array, out: Array) -> None:
        for row in range(len(states)):
            for seat in range(states[row]["players"]):
                out[row, seat] = final_return(states[row], seat)

    return returns


def progress(game: Parts) -> Kernel:
    """Write every seat's progress."""
    progress = game.progress

    def progress_rows(states: Array, out: Array) -> None:
        for row in range(len(states)):
            for seat in range(states[row]["players"]):
                out[row, seat] = progress(states[row], seat)

    return progress_rows


def settle(game: Parts) -> Kernel:
    """Say how the games have ended, if they have, and what that pays one seat of each."""

    def settle(
        states: Array, seats: Array, where: Array, rewards: Array, won: Array, cut: Array
    ) -> None:
        for row in range(len(states)):
            state = states[row]
            won[row] = where[row] & (state["winners"] != 0)
            cut[row] = where[row] & is_over(state) & (state["winners"] == 0)
            rewards[row] = final_return(state, seats[row]) if won[row] else 0.0

    return settle
