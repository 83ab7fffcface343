"""The games behind a batch: their states, their past, and the arrays that are read from both."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from card_envs.engine.action_log import NOT_DEALT, ActionLog
from card_envs.engine.buffers import OwnsArrays
from card_envs.engine.checks import flag
from card_envs.engine.game import Game, States
from card_envs.engine.history import copied
from card_envs.engine.moves import Events, checked_length, read_events
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef
from card_envs.engine.table import Origin, Table

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]


class GameBatch(OwnsArrays):
    """Many games. Row i plays under `variants[i % len(variants)]`, and no row is checked."""

    def __init__(self, ref: GameRef, variants: Sequence[Rules], states: States) -> None:
        self.ref, self.variants, self.states = ref, variants, states
        self.changes = 0
        """How often cards were dealt or played."""
        self._followed: dict[int, Table] = {}
        self._forfeited: dict[int, Table] = {}

    @cached_property
    def log(self) -> ActionLog:
        return ActionLog(self.ref.game, len(self.states))

    @cached_property
    def blanks(self) -> States:
        """For each variant, a state that holds its options and nothing else."""
        blanks = np.zeros(len(self.variants), self.ref.game.state)
        for index, rules in enumerate(self.variants):
            blanks[index] = self.ref.game.blank(rules)[0]
        return blanks

    @property
    def players(self) -> int:
        """The seats of the largest table."""
        return int(max(rules["players"] for rules in self.variants))

    def rules(self, row: int) -> Rules:
        """The rules of one table."""
        return self.variants[row % len(self.variants)]

    def deal(self, seeds: Numbers, where: Flags) -> None:
        """Deal at these tables, each with its own seed."""
        self.ref.game.kernels.deal(self.states, self.blanks, seeds, where)
        self.log.deal(seeds, where)
        self.changes += 1

    def load(self, row: int, table: Table) -> None:
        """Go on from a table that has this row's rules, with its history."""
        self.states[row] = table.states[0]
        self.log.load(row, table)
        self.changes += 1

    def forfeit(self, row: int) -> None:
        """End a game, with every seat but the one to move as a winner."""
        self._forfeited[row], state = self.table(row), self.states[row]
        state["winners"] = (1 << int(state["players"])) - 1 - (1 << int(state["seat"]))
        state["legal"] = 0

    def table(self, row: int) -> Table:
        """An exact copy of a game, with its history. One that was forfeited is left unfinished."""
        if row in self._forfeited:  # no action ended it, so only that replays
            return self._forfeited[row].copy()
        seed, variant = int(self.log.dealt_with[row]), row % len(self.variants)
        if seed != NOT_DEALT:
            table = Table.dealt(self.ref, self.rules(row), seed, self.blanks[variant : variant + 1])
        elif origin := self.log.origins.get(row):
            table = Table.from_origin(self.ref, self.rules(row), origin)
        else:
            here = Origin(copied(self.states[row : row + 1]))
            return Table.from_origin(self.ref, self.rules(row), here)
        return self._caught_up(table, row)

    def followed(self, row: int) -> Table:
        """A `table` to read only. It is kept, so that asking again costs only the moves since."""
        known = self._followed.get(row)
        self._followed[row] = table = self._caught_up(known, row) if known else self.table(row)
        return table

    def unfollow(self, where: Flags) -> None:
        """Forget the tables that are kept for these rows, where other games have begun."""
        if self._followed or self._forfeited:
            for row in np.flatnonzero(where).tolist():
                self._followed.pop(row, None)
                self._forfeited.pop(row, None)

    def finish_followed(self) -> None:
        """Show whoever holds the `followed` table of a game that is over how it ended."""
        if self._followed:
            for row in np.flatnonzero(~self.states["legal"].any(axis=1)).tolist():
                if table := self._followed.pop(row, None):
                    self._caught_up(table, row)

    def _caught_up(self, table: Table, row: int) -> Table:
        since = self.log.between(row, len(table.actions_played), self.log.lengths[row])
        table.catch_up(self.states[row : row + 1], *since)
        return table

    def events(self, rows: Numbers, seats: Numbers, length: int) -> Events:
        """The last moves at these rows, as a seat of each saw them."""
        log = self.log
        events = read_events(
            log.moves,
            rows=rows,
            ends=log.lengths[rows],
            seats=seats,
            players=self.states["players"][rows],
            public=self.ref.game.public_events,
            length=length,
        )
        # A seat for which a loaded table was resampled also remembers what came before that.
        short = (log.dealt_with[rows] == NOT_DEALT) & (log.lengths[rows] < length)
        for index in np.flatnonzero(short).tolist() if log.origins else ():
            row, seat = int(rows[index]), int(seats[index])
            if row in log.origins and log.origins[row].resampled_for == seat:
                events[index] = self.table(row).events(length, seat)
        return events

    def hands(self) -> NDArray[np.int8]:
        """How many of each card each seat holds."""
        game, count, seats = self.ref.game, len(self.states), self.players
        require_cards(game)
        sets = np.ascontiguousarray(self.states["hands"][:, :seats], "<i8")
        octets = sets.reshape(count, seats, -1, 1).view(np.uint8)
        bits = np.unpackbits(octets, axis=3, count=len(game.cards), bitorder="little")
        hands: NDArray[np.int8] = bits.view(np.int8).sum(axis=2, dtype=np.int8)
        return hands

    def observe(self, seats: Numbers) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """Observations and masks for a seat of each table, or zeros where it has no such seat."""
        game, count = self.ref.game, len(self.states)
        observations = np.zeros((count, game.layout.size), np.int8)
        masks = np.zeros((count, len(game.actions)), np.int8)
        seated = seats < self.states["players"]
        game.kernels.observe_rows(self.states, seats, seated, observations, masks)
        return observations, masks

    def state(self) -> NDArray[np.int8]:
        """Every seat's observation, side by side."""
        seats = (np.full(len(self.states), seat) for seat in range(self.players))
        return np.concatenate([self.observe(each)[0] for each in seats], axis=1)


class OneTable(GameBatch):
    """A copy of a `Table`, which knows its own past."""

    def __init__(self, table: Table) -> None:
        self._table = table.copy()
        super().__init__(table.ref, [table.checked_rules], self._table.states)

    def table(self, row: int) -> Table:
        return self._table.copy()

    def followed(self, row: int) -> Table:
        return self._table

    def events(self, rows: Numbers, seats: Numbers, length: int) -> Events:
        return np.stack([self._table.events(length, seat) for seat in seats])


class ArrayRequest(NamedTuple):
    """Which of the optional arrays a rollout or a batch of samples is to carry."""

    events: int
    hands: bool
    state: bool

    @classmethod
    def checked(cls, events: object, hands: object, state: object) -> "ArrayRequest":
        """The request that a user's keywords make."""
        return cls(checked_length(events, "events", 0), flag("hands", hands), flag("state", state))

    def arrays(self, games: GameBatch, seats: Numbers) -> dict[str, NDArray[Any]]:
        """The arrays by name, for the decision that waits at each table."""
        arrays: dict[str, NDArray[Any]] = {}
        if self.events:
            arrays["events"] = games.events(np.arange(len(seats)), seats, self.events)
        if self.hands:
            arrays["hands"] = games.hands()
        if self.state:
            arrays["state"] = games.state()
        return arrays


def require_cards(game: Game) -> None:
    """Refuse a game that has no arrays of hands."""
    if not game.cards:
        raise ValueError(f"{game.id} gives no arrays of hands, since its Game names no cards.")
