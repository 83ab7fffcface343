"""The steps that drive any game. Each takes the game's own functions as arguments."""

from collections.abc import Callable
from typing import Any

from card_envs.core import streams
from card_envs.core.bits import write_bits
from card_envs.core.chance import below, mix, reseed
from card_envs.core.compiler.jit import arguments_apart, compiled
from card_envs.core.rows import clear_row
from card_envs.core.state import WORD_BITS, State, is_legal, is_over

Array = Any
Kernel = Callable[..., Any]

NEXT_DEAL = -1  # in place of a seed: go on along the table's own stream


@compiled
def update_legal(state: State, allow_actions: Kernel) -> None:
    for word in range(len(state["legal"])):
        state["legal"][word] = 0
    if not is_over(state):
        allow_actions(state)


@compiled
def advance(state: State, action: int, apply: Kernel, allow_actions: Kernel) -> None:
    """Make one decision."""
    apply(state, action)
    state["steps"] += 1
    update_legal(state, allow_actions)


@compiled
@arguments_apart
def write_observation(state: State, seat: int, out: Array, size: int, observe: Kernel) -> None:
    clear_row(out, size)
    observe(state, seat, out)


@compiled
def write_mask(state: State, seat: int, out: Array, size: int) -> None:
    for word in range(len(state["legal"])):
        actions = state["legal"][word] if seat == state["seat"] else 0
        write_bits(
            out,
            word * WORD_BITS,
            min(WORD_BITS, size - word * WORD_BITS),
            actions,
        )


@compiled
def start_game(
    states: Array, row: int, blanks: Array, seed: int, deal: Kernel, allow_actions: Kernel
) -> None:
    if seed == NEXT_DEAL:
        seed = mix(states[row]["seed"], streams.AUTORESET)
    states[row] = blanks[row % len(blanks)]
    state = states[row]
    reseed(state, seed)
    if state["random_start"]:
        state["seat"] = below(state, state["players"])
    deal(state)
    update_legal(state, allow_actions)


@compiled
def accepts(state: State, action: int, is_misplay: Kernel) -> bool:
    return is_legal(state, action) or (not is_over(state) and is_misplay(state, action))


@compiled
def no_misplays(state: State, action: int) -> bool:
    return False


@compiled
def no_progress(state: State, seat: int) -> float:
    return 0.0
