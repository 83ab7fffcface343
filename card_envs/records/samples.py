"""The decisions of records as arrays, for imitation and offline learning."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from card_envs.engine.checks import whole_number
from card_envs.engine.game_batch import ArrayRequest
from card_envs.engine.moves import Events
from card_envs.records.record import Records
from card_envs.records.unrolling import chunks

_MAX_BATCH = 2**20

_Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Samples:
    """Decisions from records, in order, each array with a row for each.

    It unpacks to the first six. `events`, `hands` and `state` are None unless they were asked for.
    """

    observations: NDArray[np.int8]
    """What the deciding seat knew."""
    masks: NDArray[np.int8]
    """The actions that were legal."""
    actions: NDArray[np.int64]
    """The action that was taken."""
    returns: NDArray[np.float32]
    """What the deciding seat got in the end: 0 if nobody won."""
    seats: NDArray[np.int64]
    """The seat that decided."""
    records: NDArray[np.int64]
    """Which record the decision is from, counting from 0."""
    events: Events | None = None
    """The last moves as the deciding seat saw them, as `Tables.events` gives them."""
    hands: NDArray[np.int8] | None = None
    """Every seat's cards, as `Tables.hands` gives them."""
    state: NDArray[np.int8] | None = None
    """Every seat's observation, as `Tables.state` gives them."""

    def __iter__(self) -> Iterator[NDArray[Any]]:
        yield from (self.observations, self.masks, self.actions, self.returns)
        yield from (self.seats, self.records)


def to_arrays(
    records: Records,
    batch: SupportsIndex = 65_536,
    *,
    events: SupportsIndex = 0,
    hands: bool = False,
    state: bool = False,
) -> Iterator[Samples]:
    """The decisions of some records, or of a file of them, at most `batch` at a time.

    `events` is how many of the moves before each to add. `hands` and `state` add the hidden cards.
    """
    size = whole_number("batch", batch, 1, _MAX_BATCH)
    parts = _columns(records, size, ArrayRequest.checked(events, hands, state))
    return (Samples(**columns) for columns in _in_batches(parts, size))


def _columns(records: Records, size: int, request: ArrayRequest) -> Iterator[_Columns]:
    first = 0
    for chunk in chunks(records, size):
        players = chunk.rules["players"]
        if (first := first or players) != players and (request.hands or request.state):
            raise ValueError(
                f"hands and state need one table size, but record {chunk.first} has {players} "
                f"players, and those before it have {first}."
            )
        if len(chunk):
            yield {
                "observations": chunk.observations,
                "masks": chunk.masks,
                "actions": chunk.actions,
                "returns": chunk.returns.astype(np.float32),
                "seats": chunk.seats,
                "records": chunk.first + chunk.games,
                **request.arrays(chunk.moments, chunk.seats),
            }


def _in_batches(parts: Iterator[_Columns], size: int) -> Iterator[_Columns]:
    waiting: list[_Columns] = []
    room = size
    for part in parts:
        while rows := min(room, len(part["seats"])):
            waiting.append({name: column[:rows] for name, column in part.items()})
            part, room = {name: column[rows:] for name, column in part.items()}, room - rows
            if not room:
                yield _joined(waiting)
                waiting, room = [], size
    if waiting:
        yield _joined(waiting)


def _joined(parts: list[_Columns]) -> _Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
