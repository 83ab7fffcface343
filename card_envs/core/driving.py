"""The steps that drive any game. Each takes the game's own functions as arguments."""

from collections.abc import Callable
from typing import Any

from card_envs.core import streams
from card_envs.core.bits import unsigned, write_bits
from card_envs.core.chance import below, mix, reseed
from card_envs.core.compiler.jit import compiled
from card_envs.core.rows import clear_row
from card_envs.core.state import WORD_BITS, State, is_legal, is_over

Array = Any
Kernel = Callable[..., Any]

NEXT_DEAL = -1  # in place of a seed: go on along the table's own stream


@compiled
def update_legal(state: State, allow_actions: Kernel) -> None:
    """Work out the legal actions anew."""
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
def write_observation(state: State, seat: int, out: Array, size: int, observe: Kernel) -> None:
    """Write what a seat sees into the first `size` places of `out`."""
    clear_row(out, size)
    observe(state, unsigned(seat), out)


@compiled
def write_mask(state: State, seat: int, out: Array, size: int) -> None:
    """Write which of `size` actions a seat may take: none, unless it is to move."""
    for word in range(len(state["legal"])):
        actions = state["legal"][word] if seat == state["seat"] else 0
        write_bits(out, word * WORD_BITS, min(WORD_BITS, size - word * WORD_BITS), actions)


@compiled
def start_game(
    states: Array, row: int, blanks: Array, seed: int, deal: Kernel, allow_actions: Kernel
) -> None:
    """Deal a game in one row, from the blank state that holds its options."""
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
    """Whether an action can be played: it is legal, or a misplay that the rules punish."""
    return is_legal(state, action) or (not is_over(state) and is_misplay(state, action))


@compiled
def no_misplays(state: State, action: int) -> bool:
    """`is_misplay` for a game that refuses every illegal action."""
    return False


@compiled
def no_progress(state: State, seat: int) -> float:
    """`progress` for a game that has no such measure."""
    return 0.0
