"""The decisions that a collector hands back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from card_envs.engine.checks import whole_number
from card_envs.engine.game_batch import Flags, Numbers
from card_envs.engine.moves import Events

_Floats = NDArray[np.float32]
_LONGEST_SEQUENCE = 2**16


@dataclass(frozen=True)
class Rollout:
    """Decisions in the order that they were made, each array with a row for each.

    `starts`, `events`, `hands` and `state` are None unless the collector was asked for them.
    """

    observations: NDArray[np.int8]
    """What the deciding seat knew."""
    masks: NDArray[np.bool_]
    """The actions that were legal."""
    actions: Numbers
    """The action that was taken."""
    log_probs: _Floats
    """Its log-probability under the policy that took it."""
    values: _Floats
    """That policy's estimate of the seat's return."""
    returns: _Floats
    """The target for the value: the deciding seat's own lambda-return."""
    advantages: _Floats
    """Generalised advantage estimates, along the seat's own decisions."""
    tables: Numbers
    """The table of each decision."""
    seats: Numbers
    """The seat that decided."""
    starts: Flags | None = None
    """Whether this is the seat's first decision of a game. It comes with `context=True`."""
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """The policy's extra outputs, by name."""
    events: Events | None = None
    """The last moves as the deciding seat saw them, as `Tables.events` gives them."""
    hands: NDArray[np.int8] | None = None
    """Every seat's cards, as `Tables.hands` gives them."""
    state: NDArray[np.int8] | None = None
    """Every seat's observation, as `Tables.state` gives them."""

    def __len__(self) -> int:
        return len(self.actions)

    def sequences(self, length: SupportsIndex | None = None) -> Numbers:
        """The rows as sequences, each of one seat's consecutive decisions in one game.

        It has shape (sequences, length), lists every row once, and is padded behind with -1.
        Longer runs are cut into pieces of `length`, which by default is that of the longest.
        """
        if self.starts is None:
            raise ValueError("Sequences need a Collector that was made with context=True.")
        order = np.lexsort((self.seats, self.tables))
        tables, seats = (np.diff(key[order], prepend=-1) != 0 for key in (self.tables, self.seats))
        index = np.arange(len(self))
        places = index - np.maximum.accumulate(index * (tables | seats | self.starts[order]))
        width = places.max(initial=0) + 1
        if length is not None:
            width = whole_number("length", length, 1, _LONGEST_SEQUENCE)
        places %= width
        rows = np.full((np.count_nonzero(places == 0), width), -1)
        rows[np.cumsum(places == 0) - 1, places] = order
        return rows
