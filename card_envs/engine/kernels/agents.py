"""Kernels for a batch with agents in its seats: finding their decisions, and playing them."""

from card_envs.core.bits import unsigned
from card_envs.core.chance import mix
from card_envs.core.compiler.jit import compiled
from card_envs.core.compiler.prefetch import prefetch
from card_envs.core.driving import Array, Kernel, accepts, advance, write_mask, write_observation
from card_envs.core.state import State, is_over, legal_count, nth_legal, random_legal
from card_envs.engine.kernels.parts import Parts
from card_envs.engine.moves import expect_move, note_move
from card_envs.engine.policies import FAILED, UNIFORM, consult

SERVED, LOG_FULL = -1, -2  # what `serve` returns in place of a refused index
OUTSIDE = -1  # in a lineup: a seat that no agent of the batch plays
WAIT, GO_ON = -1, -2  # in place of a seat outside's action: none, or the forced ones only
_MOVES_AT_A_GO = 100_000  # between them, Python can answer a signal


def waiting(game: Parts) -> Kernel:
    """List the rows at which an agent is to move, and count them."""

    def waiting(states: Array, lineups: Array, agent: int, rows: Array) -> int:
        found = 0
        for row in range(len(states)):
            rows[found] = row
            found += lineups[row, states[row]["seat"]] == agent and not is_over(states[row])
        return found

    return waiting


def gather(game: Parts) -> Kernel:
    """Write the decisions that wait at some rows, one after the other."""
    observe, size, action_count = game.observe, game.layout.size, len(game.actions)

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
        for index in range(len(rows)):
            row = unsigned(rows[index])
            state = states[row]
            seats[index] = seat = state["seat"]
            write_observation(state, seat, observations[index], size, observe)
            write_mask(state, seat, masks[index], action_count)
            seeds[index] = mix(agent_seeds[row], state["steps"])
            starts[index] = not asked[row, seat]
            asked[row, seat] = True

    return gather


def serve(game: Parts) -> Kernel:
    """Play at some rows, and on through forced moves as far as the log has room."""
    apply, allow_actions, is_misplay = game.apply, game.allow_actions, game.is_misplay
    action_count = len(game.actions)

    def serve(
        states: Array, rows: Array, actions: Array, skip_forced: bool, moves: Array, lengths: Array
    ) -> int:
        for index in range(len(rows)):
            state, action = states[rows[index]], actions[index]
            if not (0 <= action < action_count and accepts(state, action, is_misplay)):
                return index
        any_full, noting = False, len(moves) > 0
        for index in range(len(rows)):
            state, action = states[rows[index]], actions[index]
            while True:
                full = noting and note_move(moves, lengths, rows[index], state["seat"], action)
                advance(state, action, apply, allow_actions)
                if full or not skip_forced or legal_count(state) != 1:
                    break
                action = nth_legal(state, 0)
            any_full |= full
        return LOG_FULL if any_full else SERVED

    return serve


def autoplay(game: Parts) -> Kernel:
    """Play each row's action, and then its agents' until a seat outside has to decide.

    It returns the row to go on from, after a full log or a pause; or else a policy's `FAILED`.
    """
    apply, allow_actions, is_misplay = game.apply, game.allow_actions, game.is_misplay
    observe, sizes = game.observe, (game.layout.size, len(game.actions))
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
        left, scratch = _MOVES_AT_A_GO, (observation, mask)
        for row in range(unsigned(start), len(states)):
            state, lineup, action = states[row], lineups[row], actions[row]
            if action != WAIT:
                prefetch(states, row + 1, state_size)
                expect_move(moves, lengths, row + 1)
            while _goes_on(state, lineup, action, skip_forced):
                if action < 0:
                    agent, seed = lineup[state["seat"]], mix(agent_seeds[row], state["steps"])
                    action = _ask(state, agent, policies, seed, scratch, sizes, observe, is_misplay)
                if action == FAILED:
                    return FAILED
                full = len(moves) and note_move(moves, lengths, row, state["seat"], action)
                advance(state, action, apply, allow_actions)
                actions[row] = action = GO_ON
                left -= 1
                if full or not left:
                    return row
        return len(states)

    return autoplay


@compiled
def _goes_on(state: State, lineup: Array, action: int, skip_forced: bool) -> bool:
    """Whether there is a next move that needs no new decision from outside."""
    if is_over(state):
        return False
    if action >= 0 or lineup[state["seat"]] != OUTSIDE:
        return True
    return skip_forced and action == GO_ON and legal_count(state) == 1


@compiled
def _ask(
    state: State,
    agent: int,
    policies: Array,
    seed: int,
    scratch: tuple[Array, Array],
    sizes: tuple[int, int],
    observe: Kernel,
    is_misplay: Kernel,
) -> int:
    """The action of the agent to move, or `FAILED`. A forced one needs no agent."""
    if legal_count(state) == 1 or policies[agent, 0] == UNIFORM.code:
        return random_legal(state, mix(seed, 0))
    (observation, mask), (size, action_count) = scratch, sizes
    write_observation(state, state["seat"], observation, size, observe)
    write_mask(state, state["seat"], mask, action_count)
    action = consult(policies[agent, 0], observation, mask, seed, policies[agent, 1])
    return action if 0 <= action < action_count and accepts(state, action, is_misplay) else FAILED
