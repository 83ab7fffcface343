"""The part of a state that every game has: seats, the result, chance and the legal actions.

A state is one NumPy structured record, so copying, pickling and batching games cost nothing.
"""

from typing import Any

import numpy as np

from card_envs.core.bits import count, first, has, nth, unsigned
from card_envs.core.chance import scaled
from card_envs.core.compiler.jit import compiled

State = Any
"""One game's NumPy record, read and written by field: `state["seat"]`."""
Field = tuple[str, Any] | tuple[str, Any, tuple[int, ...]]

WORD_BITS = 62  # legal actions in one integer; the bits above stay clear of the sign


def state_type(actions: int, *fields: Field) -> np.dtype[np.void]:
    """The record for a game with that many actions: the shared fields, then its own.

    Give it a field for each option that affects play, named after the option.
    """
    shared: list[Field] = [
        ("legal", np.int64, (-(-actions // WORD_BITS),)),  # all clear once the game is over
        ("seed", np.int64),
        ("picks", np.int64),
        ("seat", np.int64),
        ("steps", np.int64),
        ("winners", np.int64),
        ("players", np.int64),
        ("max_steps", np.int64),
        ("random_start", np.bool_),
    ]
    return np.dtype([*shared, *fields], align=True)


@compiled
def is_over(state: State) -> bool:
    """Whether the game is won, or has reached its step limit."""
    return bool(state["winners"] != 0 or state["steps"] >= state["max_steps"])


@compiled
def win(state: State, seat: int) -> None:
    """End the game with this seat as a winner. Call it for each seat that shares the win."""
    state["winners"] |= 1 << seat


@compiled
def seat_after(state: State, seat: int, places: int) -> int:
    """The seat that many places to the left, or to the right if negative; one lap at most."""
    seat += places
    if seat >= state["players"]:
        seat -= state["players"]
    if seat < 0:
        seat += state["players"]
    return unsigned(seat)


@compiled
def places_from(state: State, seat: int, other: int) -> int:
    """How many places to the left of `seat` the other one sits."""
    return seat_after(state, other, -seat)


@compiled
def share(state: State, seat: int) -> float:
    """The seat's share of the win."""
    return 1.0 / count(state["winners"]) if has(state["winners"], seat) else 0.0


@compiled
def final_return(state: State, seat: int) -> float:
    """A seat's return: 1 for a sole win, `-1 / (players - 1)` for a loss, and 0 with no winner."""
    if not state["winners"]:
        return 0.0
    return float((state["players"] * share(state, seat) - 1) / (state["players"] - 1))


@compiled
def allow(state: State, action: int) -> None:
    """Make an action legal for the seat to move."""
    state["legal"][unsigned(action) // WORD_BITS] |= 1 << unsigned(action) % WORD_BITS


@compiled
def allow_all(state: State, start: int, offsets: int) -> None:
    """Allow action `start + k` for each k in a set of numbers below 62."""
    word, shift = start // WORD_BITS, start % WORD_BITS
    # The set may straddle two words: what fits goes in this one, and the rest opens the next.
    state["legal"][word] |= (offsets & first(WORD_BITS - shift)) << shift
    if word + 1 < len(state["legal"]):
        state["legal"][word + 1] |= offsets >> (WORD_BITS - shift)


@compiled
def is_legal(state: State, action: int) -> bool:
    """Whether the seat to move may take an action."""
    return has(state["legal"][unsigned(action) // WORD_BITS], unsigned(action) % WORD_BITS)


@compiled
def legal_count(state: State) -> int:
    """How many actions are legal."""
    total = 0
    for word in range(len(state["legal"])):
        total += count(state["legal"][word])
    return total


@compiled
def nth_legal(state: State, index: int) -> int:
    """The legal action that has `index` legal actions below it, or 0 if there is none."""
    legal, word = state["legal"], 0
    for _ in range(1, len(legal)):
        here = count(legal[word])
        beyond = 1 if index >= here else 0  # arithmetic, as a branch would often be mispredicted
        word, index = word + beyond, index - here * beyond
    return word * WORD_BITS + nth(legal[word], index) if legal[word] else 0


@compiled
def random_legal(state: State, number: int) -> int:
    """The legal action that a number from `mix` picks, all being equally likely."""
    return nth_legal(state, scaled(number, legal_count(state)))
