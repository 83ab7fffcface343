"""From records to the state at each of their decisions, many games at a time."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from card_envs.core import streams
from card_envs.core.chance import mix_many
from card_envs.engine.decisions import Decisions
from card_envs.engine.game import States
from card_envs.engine.game_batch import GameBatch, Numbers
from card_envs.engine.moves import Events, action_of, move_at, mover_of, read_events
from card_envs.engine.table import Table
from card_envs.records.record import Record, Records, played_out

_ROWS, _GAMES = 16_384, 1024  # in a chunk; a state takes about a kilobyte


class Chunk:
    """Consecutive games under the same rules. Each array has a row for each decision, in order."""

    def __init__(self, games: Sequence[tuple[Record, Table]], first: int) -> None:
        self.records = [record for record, _ in games]
        self.first = first
        """The number of the first record among all."""
        self.tables = tables = [table for _, table in games]
        self.game, self.rules = tables[0].definition, tables[0].checked_rules
        played = GameBatch(tables[0].ref, [self.rules], np.zeros(len(tables), self.game.state))
        self.log = log = played.log
        for row, table in enumerate(tables):
            log.load(row, table)
            played.states[row] = table.origin.states[0]
        self.games, self.steps = np.nonzero(np.arange(log.lengths.max()) < log.lengths[:, None])
        moves = move_at(log.moves, self.games, self.steps)
        self.seats: Numbers = mover_of(moves)
        self.actions: Numbers = action_of(moves)
        before = np.zeros(len(moves), self.game.state)
        self.game.kernels.unroll(played.states, log.moves, log.lengths, before)
        self.moments = Moments(self, before, self.games, self.steps)
        self.observations, self.masks = self.moments.observe(self.seats)
        self.returns = self.of_mover(np.array([each.result["returns"] for each in self.records]))

    def __len__(self) -> int:
        return len(self.actions)

    def of_mover(self, values: NDArray[np.generic]) -> NDArray[np.generic]:
        """From a value for each seat of each game, that of each decision's seat."""
        return values[self.games, self.seats]

    def all_at_once(self) -> Iterator[tuple[Numbers, Decisions]]:
        """The rows and their decisions, for an agent that remembers nothing."""
        rows = np.arange(len(self))
        yield rows, self._decisions(rows, rows, np.ones(len(self), np.bool_), self.moments)

    def step_by_step(self) -> Iterator[tuple[Numbers, Decisions]]:
        """The rows and their decisions in the order of play, as an evaluation asks for them."""
        lengths, count = self.log.lengths, len(self.tables)
        firsts, steps = lengths.cumsum() - lengths, np.zeros(count, np.int64)
        batch = Moments(self, np.zeros(count, self.game.state), np.arange(count), steps)
        asked = np.zeros((count, self.rules["players"]), np.bool_)
        for step in range(lengths.max()):
            games = np.flatnonzero(lengths > step)
            rows = firsts[games] + step
            batch.states[games], steps[games] = self.moments.states[rows], step
            batch.changes += 1
            starts = ~asked[games, self.seats[rows]]
            asked[games, self.seats[rows]] = True
            yield rows, self._decisions(rows, games, starts, batch)

    def _decisions(
        self, rows: Numbers, tables: Numbers, starts: NDArray[np.bool_], batch: GameBatch
    ) -> Decisions:
        keys = np.array([record.seed for record in self.records])[self.games[rows]]
        seeds = mix_many(mix_many(keys, streams.AGENTS), self.steps[rows])
        seen = self.observations[rows], self.masks[rows]
        return Decisions(
            *seen, tables.copy(), self.seats[rows], starts, seeds, batch, batch.changes
        )


class Moments(GameBatch):
    """Games in mid-play: row i is the chunk's game `games[i]` after `steps[i]` of its moves."""

    def __init__(self, chunk: Chunk, states: States, games: Numbers, steps: Numbers) -> None:
        super().__init__(chunk.tables[0].ref, [chunk.rules], states)
        self._past, self._games, self._steps = chunk.log, games, steps

    def table(self, row: int) -> Table:
        origin = self._past.origins[int(self._games[row])]
        return self._caught_up(Table.from_origin(self.ref, self.variants[0], origin), row)

    def _caught_up(self, table: Table, row: int) -> Table:
        since = self._past.between(self._games[row], len(table.actions_played), self._steps[row])
        table.catch_up(self.states[row : row + 1], *since)
        return table

    def events(self, rows: Numbers, seats: Numbers, length: int) -> Events:
        return read_events(
            self._past.moves,
            rows=self._games[rows],
            ends=self._steps[rows],
            seats=seats,
            players=self.states["players"][rows],
            public=self.ref.game.public_events,
            length=length,
        )


def chunks(records: Records, rows: int = _ROWS) -> Iterator[Chunk]:
    """Records of one game as chunks, each ending with the record that brings it to `rows`."""
    waiting: list[tuple[Record, Table]] = []
    first = decisions = 0
    game = None
    for record, table in played_out(records):
        if (game := game or table.definition) is not table.definition:
            raise ValueError(f"Arrays hold one game, but {table.definition.id} follows {game.id}.")
        if waiting and record.rules != waiting[0][0].rules:
            yield Chunk(waiting, first)
            waiting, first, decisions = [], first + len(waiting), 0
        waiting.append((record, table))
        decisions += len(record.actions)
        if decisions >= min(rows, _ROWS) or len(waiting) == _GAMES:
            yield Chunk(waiting, first)
            waiting, first, decisions = [], first + len(waiting), 0
    if waiting:
        yield Chunk(waiting, first)
