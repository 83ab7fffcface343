"""What an agent is asked, and the protocol by which it answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Protocol, SupportsIndex, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from card_envs.engine.checks import IllegalMove, checked_seed, whole_number
from card_envs.engine.game import Game
from card_envs.engine.game_batch import GameBatch, OneTable
from card_envs.engine.moves import Events, checked_length
from card_envs.engine.snapshots import write_view
from card_envs.engine.table import Table, one_table
from card_envs.text.words import View

FORFEIT = -(2**31)
"""What an agent answers in place of an action, to give up: the other seats share the win."""


@dataclass(frozen=True)
class Decisions:
    """A batch of decisions, each array with a row for each. The arrays are the agent's to keep."""

    observations: NDArray[np.int8]
    """What each deciding seat knows."""
    masks: NDArray[np.int8]
    """The legal actions of each decision."""
    tables: NDArray[np.int64]
    """Which table each decision is at. With `seats`, it is the key for an agent's memory."""
    seats: NDArray[np.int64]
    """The seat that makes each decision."""
    starts: NDArray[np.bool_]
    """Whether this is the seat's first decision of a new game: if so, forget the last one."""
    seeds: NDArray[np.int64]
    """A random number for each decision. An agent that draws only on it is reproducible."""
    games: GameBatch = field(repr=False)
    """The games themselves. They hold the hidden cards too, so they are for the package only."""
    asked_at: int = field(default=0, repr=False)
    """The batch's `changes` when these decisions were waiting."""

    @classmethod
    def at(cls, table: Table, seed: SupportsIndex | None = None) -> Decisions:
        """The one decision that waits at a table."""
        if one_table(table).done:
            raise IllegalMove("The game is over, so there is nothing to decide.")
        observation, mask = table.observe_with_mask(table.seat)
        return cls(
            observations=observation[None],
            masks=mask[None],
            tables=np.zeros(1, np.int64),
            seats=np.array([table.seat], np.int64),
            starts=np.array([table.seat not in table.origin.moved.union(table.movers)]),
            seeds=np.array([checked_seed(seed)], np.int64),
            games=OneTable(table),
        )

    @property
    def definition(self) -> Game:
        return self.games.ref.game

    @property
    def game(self) -> str:
        """The game's name."""
        return self.definition.name

    @property
    def action_names(self) -> tuple[str, ...]:
        """Every action's name, by number."""
        return self.definition.actions

    @property
    def event_names(self) -> tuple[str, ...]:
        """The name of each action in `events`: `action_names`, then those seen in part only."""
        return self.definition.event_names

    @property
    def layout(self) -> dict[str, slice]:
        """The slice of an observation for each segment's name."""
        return dict(self.definition.layout.slices)

    def __len__(self) -> int:
        return len(self.seats)

    def check_waiting(self) -> None:
        """Refuse to read states that have moved on, since they are another seat's by then."""
        if self.asked_at != self.games.changes:
            raise ValueError(
                "These decisions were answered, and their games have moved on. Call view(), "
                "history(), events() and resample() inside act(), and keep what they return."
            )

    def _place(self, row: SupportsIndex) -> int:
        self.check_waiting()
        place = int(self.tables[whole_number("row", row, 0, len(self) - 1)])
        return whole_number("its table", place, 0, len(self.games.states) - 1)

    def true_table(self, row: SupportsIndex) -> Table:
        """A decision's table, hidden cards included: for the package only, and to read only."""
        return self.games.followed(self._place(row))

    def view(self, row: SupportsIndex) -> View:
        """What the deciding seat knows, as a dict. Call it before answering."""
        place = self._place(row)
        state = self.games.states[place]
        return write_view(self.definition, self.games.rules(place), state, int(state["seat"]))

    def history(self, row: SupportsIndex) -> list[dict[str, Any]]:
        """All that the deciding seat has seen and done, as `Table.history` gives it."""
        return self.true_table(row).history()

    def history_key(self, row: SupportsIndex) -> str:
        """A hash of that history, as `Table.history_key` gives it."""
        return self.true_table(row).history_key()

    def events(self, length: SupportsIndex) -> Events:
        """Each deciding seat's `Table.events`, with shape (rows, length, 2)."""
        self.check_waiting()
        rows = np.arange(len(self.games.states))[self.tables]  # an agent may have edited them
        return self.games.events(rows, self.games.states["seat"][rows], checked_length(length))

    def resample(self, row: SupportsIndex, seed: SupportsIndex | None = None) -> Table:
        """A table that looks to the deciding seat like its own. Call it before answering."""
        table = self.true_table(row)
        return table.resample(table.seat, self.seeds[int(row)] if seed is None else seed)


@runtime_checkable
class Agent(Protocol):
    """What plays a seat: anything with a method `act`.

    It may have a `name`, which results quote, and a method `assess(decisions)` that returns its
    probabilities, of shape (rows, actions), and the return that it expects, of shape (rows,).
    """

    def act(self, decisions: Decisions) -> ArrayLike:
        """A legal action's number for each row."""


def name_of(agent: Agent) -> str:
    """An agent's `name`, or else that of its class."""
    return str(getattr(agent, "name", type(agent).__name__))


class AgentError(RuntimeError):
    """An agent raised, or chose an action that it may not. `position` is where it happened."""

    def __init__(
        self, message: str, position: dict[str, Any] | None = None, action: object = None
    ) -> None:
        super().__init__(message)
        self.position, self.action = position, action
        self.safe_message = message
        """What the other players may be told. The full message can show every hand."""


class FailedAt(Exception):
    """Says which row an agent was working on. It is raised from the agent's own error."""

    def __init__(self, row: int) -> None:
        super().__init__(row)
        self.row = row
