"""The compiled entry points, built for one game by closing over its functions.

They trust their arguments. Each is compiled when first called, for the one signature that `Table`
and `Tables` use. Batch kernels take a range of rows, so that threads can share a batch.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from card_envs.core import streams
from card_envs.core.chance import mix, reseed, side_number
from card_envs.core.compiler.jit import Function, built_for, kernel
from card_envs.core.compiler.prefetch import prefetch
from card_envs.core.driving import (
    Array,
    Kernel,
    accepts,
    advance,
    start_game,
    update_legal,
    write_mask,
    write_observation,
)
from card_envs.core.layout import Layout
from card_envs.core.state import (
    final_return,
    is_over,
    legal_count,
    nth_legal,
    random_legal,
)
from card_envs.engine.moves import action_of, expect_move, move_at, note_move
from card_envs.engine.policies import FAILED, UNIFORM, consult

OVER, REFUSED = -1, -2  # what `play` returns in place of a seat
SERVED, LOG_FULL = -1, -2  # what `serve` returns in place of a refused index
OUTSIDE = -1  # in a lineup: a seat that no agent of the batch plays
WAIT, GO_ON = -1, -2  # in place of a seat outside's action: none, or the forced ones only
_MOVES_AT_A_GO = 100_000  # between them, Python can answer a signal


class Parts(NamedTuple):
    """The fields of a `Game` that kernels are built from."""

    name: str
    version: int
    actions: tuple[str, ...]
    state: np.dtype[np.void]
    layout: Layout
    deal: Kernel
    allow_actions: Kernel
    apply: Kernel
    observe: Kernel
    resample: Kernel
    progress: Kernel
    is_misplay: Kernel
    tally: Kernel | None


class Kernels:
    def __init__(self, game: Parts) -> None:
        self._game = game

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernels, (self._game,)  # what is built stays in this process

    def kernel(self, *calls: Callable[..., Any]) -> Callable[[Function], Function]:
        """The decorator for a kernel of this game, which may also use `calls`."""
        game = self._game
        own = (game.deal, game.allow_actions, game.apply, game.observe, game.resample)
        hooks = (game.progress, game.is_misplay)
        compile_lazily = kernel(game.name, *own, *hooks, *calls)

        def decorate(function: Function) -> Function:
            function.__name__ += f"_v{game.version}"  # two versions may share all their files
            return compile_lazily(function)

        return decorate

    @cached_property
    def deal(self) -> Kernel:
        deal, allow_actions = self._game.deal, self._game.allow_actions

        def deal_rows(states: Array, blank: Array, seeds: Array, where: Array) -> None:
            for row in range(len(states)):
                if where[row]:
                    start_game(states, row, blank, seeds[row], deal, allow_actions)

        return self.kernel()(deal_rows)

    @cached_property
    def play(self) -> Kernel:
        game = self._game
        apply, allow_actions, is_misplay = game.apply, game.allow_actions, game.is_misplay

        def play(states: Array, action: int) -> int:
            state = states[0]
            if not accepts(state, action, is_misplay):
                return REFUSED
            advance(state, action, apply, allow_actions)
            return OVER if is_over(state) else int(state["seat"])

        return built_for(self.kernel()(play), np.zeros(1, game.state), 0)

    @cached_property
    def observe(self) -> Kernel:
        observe, size = self._game.observe, self._game.layout.size
        actions = len(self._game.actions)

        def observe_one(states: Array, seat: int, observation: Array, mask: Array) -> None:
            write_observation(states[0], seat, observation, size, observe)
            write_mask(states[0], seat, mask, actions)

        row = np.zeros(1, np.int8)
        return built_for(self.kernel()(observe_one), np.zeros(1, self._game.state), 0, row, row)

    @cached_property
    def observe_rows(self) -> Kernel:
        observe, size = self._game.observe, self._game.layout.size
        actions = len(self._game.actions)

        def observe_rows(
            states: Array, seats: Array, where: Array, observations: Array, masks: Array
        ) -> None:
            for row in range(len(states)):
                if where[row]:
                    write_observation(states[row], seats[row], observations[row], size, observe)
                    write_mask(states[row], seats[row], masks[row], actions)

        return self.kernel()(observe_rows)

    @cached_property
    def resample(self) -> Kernel:
        resample, allow_actions = self._game.resample, self._game.allow_actions

        def resample_rows(states: Array, seats: Array, seeds: Array) -> None:
            for row in range(len(states)):
                state = states[row]
                reseed(state, mix(seeds[row], streams.HIDDEN_CARDS))
                resample(state, seats[row])
                reseed(state, seeds[row])  # as a table built from its position and this seed is
                update_legal(state, allow_actions)

        return self.kernel()(resample_rows)

    @cached_property
    def random_actions(self) -> Kernel:
        def random_actions(states: Array, actions: Array, start: int, stop: int) -> None:
            for row in range(start, stop):
                prefetch(states, row + 16, 1)
                actions[row] = random_legal(states[row], side_number(states[row]))

        return self.kernel()(random_actions)

    @cached_property
    def first_refused(self) -> Kernel:
        is_misplay, size = self._game.is_misplay, len(self._game.actions)

        def first_refused(
            states: Array, actions: Array, where: Array, start: int, stop: int
        ) -> int:
            for row in range(start, stop):
                prefetch(states, row + 16, 1)
                action = actions[row]
                if where[row] and not (
                    0 <= action < size and accepts(states[row], action, is_misplay)
                ):
                    return row
            return -1

        return self.kernel()(first_refused)

    @cached_property
    def step(self) -> Kernel:
        game = self._game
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
            """Returns whether a row of the log is full."""
            full = False
            for row in range(start, stop):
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

        return self.kernel(note_move)(step)

    @cached_property
    def serve(self) -> Kernel:
        game = self._game
        apply, allow_actions, is_misplay = game.apply, game.allow_actions, game.is_misplay
        size = len(game.actions)

        def serve(
            states: Array,
            rows: Array,
            actions: Array,
            skip_forced: bool,
            moves: Array,
            lengths: Array,
        ) -> int:
            """Play at some rows, and on through forced moves as far as the log has room."""
            for index in range(len(rows)):
                action = actions[index]
                if not (0 <= action < size and accepts(states[rows[index]], action, is_misplay)):
                    return index
            result, noting = SERVED, len(moves) > 0
            for index in range(len(rows)):
                state, action = states[rows[index]], actions[index]
                while True:
                    full = noting and note_move(moves, lengths, rows[index], state["seat"], action)
                    advance(state, action, apply, allow_actions)
                    if full:
                        result = LOG_FULL
                    if full or not skip_forced or legal_count(state) != 1:
                        break
                    action = nth_legal(state, 0)
            return result

        return self.kernel(note_move)(serve)

    @cached_property
    def autoplay(self) -> Kernel:
        game = self._game
        apply, allow_actions, is_misplay = game.apply, game.allow_actions, game.is_misplay
        observe, size, action_count = game.observe, game.layout.size, len(game.actions)
        state_size = game.state.itemsize

        def autoplay(
            states: Array,
            actions: Array,
            skip_forced: bool,
            lineups: Array,
            policies: Array,
            agent_seeds: Array,
            moves: Array,
            lengths: Array,
            observation: Array,
            mask: Array,
            start: int,
        ) -> int:
            """Play each row's action, and its agents' until a seat outside has to decide.

            Returns the row to go on from, after a full log or a pause; or a policy's `FAILED`.
            """
            left = _MOVES_AT_A_GO
            for row in range(start, len(states)):
                state, action = states[row], actions[row]
                if action != WAIT:
                    prefetch(states, row + 1, state_size)
                    expect_move(moves, lengths, row + 1)
                while not is_over(state):
                    if action < 0:
                        seat, seed = state["seat"], mix(agent_seeds[row], state["steps"])
                        agent, forced = lineups[row, seat], legal_count(state) == 1
                        if agent == OUTSIDE and not (forced and skip_forced and action == GO_ON):
                            break
                        code = UNIFORM.code if agent == OUTSIDE else policies[agent, 0]
                        if code == UNIFORM.code or forced:
                            action = random_legal(state, mix(seed, 0))
                        else:
                            write_observation(state, seat, observation, size, observe)
                            write_mask(state, seat, mask, action_count)
                            action = consult(code, observation, mask, seed, policies[agent, 1])
                            if not (
                                0 <= action < action_count and accepts(state, action, is_misplay)
                            ):
                                return FAILED
                    full = len(moves) and note_move(moves, lengths, row, state["seat"], action)
                    advance(state, action, apply, allow_actions)
                    actions[row] = action = GO_ON
                    left -= 1
                    if full or not left:
                        return row
            return len(states)

        return self.kernel(note_move, consult)(autoplay)

    @cached_property
    def unroll(self) -> Kernel:
        apply, allow_actions = self._game.apply, self._game.allow_actions

        def unroll(states: Array, moves: Array, lengths: Array, before: Array) -> None:
            """Play each row's moves, and list the state before each, one game after the other."""
            written = 0
            for row in range(len(states)):
                for place in range(lengths[row]):
                    before[written] = states[row]
                    written += 1
                    advance(
                        states[row], action_of(move_at(moves, row, place)), apply, allow_actions
                    )

        return self.kernel(action_of)(unroll)

    @cached_property
    def tally(self) -> Kernel:
        apply, allow_actions, tally = self._game.apply, self._game.allow_actions, self._game.tally
        assert tally is not None

        def tally_rows(states: Array, moves: Array, lengths: Array, counts: Array) -> None:
            """Play each row's moves, and count each for the seat that made it."""
            for row in range(len(states)):
                state = states[row]
                for place in range(lengths[row]):
                    action = action_of(move_at(moves, row, place))
                    tally(state, action, counts[row, state["seat"]])
                    advance(state, action, apply, allow_actions)

        return self.kernel(tally, action_of)(tally_rows)

    @cached_property
    def gather(self) -> Kernel:
        observe, size = self._game.observe, self._game.layout.size
        actions = len(self._game.actions)

        def gather(
            states: Array,
            rows: Array,
            agent_seeds: Array,
            asked: Array,
            observations: Array,
            masks: Array,
            seats: Array,
            starts: Array,
            seeds: Array,
        ) -> None:
            """Write the decisions that wait at some rows, one after the other."""
            for index in range(len(rows)):
                row = rows[index]
                state = states[row]
                seats[index] = seat = state["seat"]
                write_observation(state, seat, observations[index], size, observe)
                write_mask(state, seat, masks[index], actions)
                seeds[index] = mix(agent_seeds[row], state["steps"])
                starts[index] = not asked[row, seat]
                asked[row, seat] = True

        return self.kernel()(gather)

    @cached_property
    def waiting(self) -> Kernel:
        def waiting(states: Array, lineups: Array, agent: int, rows: Array) -> int:
            """List the rows at which an agent is to move, and count them."""
            found = 0
            for row in range(len(states)):
                rows[found] = row
                found += lineups[row, states[row]["seat"]] == agent and not is_over(states[row])
            return found

        return self.kernel()(waiting)

    @cached_property
    def settle(self) -> Kernel:
        def settle(
            states: Array, seats: Array, where: Array, rewards: Array, won: Array, cut: Array
        ) -> None:
            """Say how the games have ended, if they have, and what that pays one seat of each."""
            for row in range(len(states)):
                state = states[row]
                won[row] = where[row] & (state["winners"] != 0)
                cut[row] = where[row] & is_over(state) & (state["winners"] == 0)
                rewards[row] = final_return(state, seats[row]) if won[row] else 0.0

        return self.kernel()(settle)

    @cached_property
    def returns(self) -> Kernel:
        def returns(states: Array, out: Array) -> None:
            for row in range(len(states)):
                for seat in range(states[row]["players"]):
                    out[row, seat] = final_return(states[row], seat)

        return self.kernel()(returns)
