"""Moves as single numbers: who acted, and how. Kernels note them, and events are read from them.

A batch's moves have shape (blocks, rows, BLOCK). With each row in one piece, neighbouring tables
would write to different pages of memory.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from card_envs.core.compiler.jit import compiled, kernel
from card_envs.core.compiler.prefetch import prefetch
from card_envs.engine.checks import whole_number

Events = NDArray[np.int16]

MAX_EVENTS = 4096
PADDING = -1
_SEAT_BITS, _BLOCK_BITS = 3, 5
BLOCK = 1 << _BLOCK_BITS


def move_type(actions: int) -> type[np.unsignedinteger[Any]]:
    """The smallest type that holds a move of a game with so many actions."""
    return np.uint16 if actions << _SEAT_BITS <= 2**16 else np.uint32


@compiled
def move_of(seat: Any, action: Any) -> Any:
    return action << _SEAT_BITS | seat


@compiled
def mover_of(move: Any) -> Any:
    return move & (1 << _SEAT_BITS) - 1


@compiled
def action_of(move: Any) -> Any:
    return move >> _SEAT_BITS


@compiled
def move_at(moves: Any, row: Any, place: Any) -> Any:
    return np.int64(moves[place // BLOCK, row, place % BLOCK])


@compiled
def note_move(moves: Any, lengths: Any, row: int, seat: int, action: int) -> bool:
    """Add a move to a row, and tell whether that has filled it."""
    place = lengths[row]
    # Unsigned, so that indexing has no negative case to handle.
    block, within = np.uint64(place >> _BLOCK_BITS), np.uint64(place & BLOCK - 1)
    moves[block, np.uint64(row), within] = move_of(seat, action)
    lengths[row] = place + 1
    return bool(place + 1 == len(moves) * BLOCK)


@compiled
def expect_move(moves: Any, lengths: Any, row: int) -> None:
    """Ask for the memory of a row's next move, so that noting it does not wait."""
    if row < len(lengths) and len(moves):
        block = min(lengths[row] >> _BLOCK_BITS, len(moves) - 1)  # other threads may fill it
        prefetch(moves[np.uint64(block)], row, 1)


def in_blocks(movers: Sequence[int], actions: Sequence[int]) -> NDArray[np.int64]:
    """One row's moves, with shape (blocks, BLOCK)."""
    blocks = np.zeros((-(-len(actions) // BLOCK), BLOCK), np.int64)
    blocks.ravel()[: len(actions)] = move_of(np.array(movers, int), np.array(actions, int))
    return blocks


def checked_length(length: object, name: str = "length", least: int = 1) -> int:
    """A number of events, checked."""
    return whole_number(name, length, least, MAX_EVENTS)


@cache
def _as_array(numbers: tuple[int, ...]) -> NDArray[np.int64]:
    return np.array(numbers, np.int64)


def read_events(
    moves: NDArray[Any],
    *,
    rows: ArrayLike,
    ends: ArrayLike,
    seats: ArrayLike,
    players: ArrayLike,
    public: tuple[int, ...],
    length: int,
) -> Events:
    """For each of `rows`, the moves up to its end, as its seat saw them.

    `public` has, for each action, the number by which the other seats know it.
    """
    readers = np.stack([np.asarray(each, np.int64) for each in (rows, ends, seats, players)], 1)
    events = np.full((len(readers), length, 2), PADDING, np.int16)
    _write_events(moves, readers, _as_array(public), events)
    return events


@kernel("events")
def _write_events(moves: Any, readers: Any, public: Any, events: Any) -> None:
    length = events.shape[1]
    for index in range(len(readers)):
        row, end = readers[index, 0], readers[index, 1]
        seat, players = readers[index, 2], readers[index, 3]
        for back in range(1, min(end, length) + 1):
            move = move_at(moves, row, end - back)
            places, action = mover_of(move) - seat, action_of(move)
            events[index, length - back, 0] = places + players if places < 0 else places
            events[index, length - back, 1] = public[action] if places else action
