"""Seating a learner among opponents, at each table of a batch."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from card_envs.core import streams
from card_envs.core.chance import mix
from card_envs.core.compiler.jit import kernel
from card_envs.engine.agent_batch import AgentBatch, distinct_opponents
from card_envs.engine.buffers import OwnsArrays
from card_envs.engine.checks import checked_seed, flag, whole_number
from card_envs.engine.decisions import Agent
from card_envs.engine.game_batch import Flags, GameBatch, Numbers
from card_envs.engine.kernels import GO_ON, OUTSIDE, WAIT
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef
from card_envs.engine.rewards import Floats, Reward, Rewarder
from card_envs.engine.starts import one_start_each, table_at
from card_envs.engine.tables import MAX_TABLES, training_seeds

_ANY = -1  # in place of a seat: draw one
_MOST_DEALS = 1000
_MOST_TRIES_FROM_A_POSITION = 20


class LearnerBatch(OwnsArrays):
    """Tables that deal, seat a learner among opponents, and let those play until it is to move.

    Each of `opponents` is one agent, or a list with one for each seat to the learner's left. `load`
    makes them agents, and gives None for a seat that the learner plays too.
    """

    def __init__(
        self,
        ref: GameRef,
        variants: Sequence[Rules],
        count: object,
        opponents: Sequence[Any],
        *,
        seed: object = None,
        seat: object = None,
        skip_forced: object = True,
        load: Callable[[Any, str], Agent | None] | None = None,
        reward: Reward | None = None,
        shaping: float = 0.0,
    ) -> None:
        self.count = whole_number("count", count, 1, MAX_TABLES)
        last = min(rules["players"] for rules in variants) - 1
        self._seat = None if seat is None else whole_number("seat", seat, 0, last)
        self.seed(seed)
        self.batch = AgentBatch(ref, variants, self.count, [], flag("skip_forced", skip_forced))
        self.batch.lineups[:] = OUTSIDE
        self.rewarder = Rewarder(self.batch.games, reward, shaping)
        self._load, self._named = load, list[Any]()
        self._fields = np.full((1, self.batch.games.players - 1), OUTSIDE)
        """For each of the named opponents, the agent in each other seat. Row -1 has nobody."""
        self._admit(opponents)
        self.seats = np.zeros(self.count, np.int64)
        """The learner's seat at each table."""
        self.opponents = np.zeros(self.count, np.int64)
        """Which of the opponents play the other seats of each table, from its next deal on."""
        self._players = np.resize([rules["players"] for rules in variants], self.count)
        self.everywhere = np.ones(self.count, np.bool_)

    def _admit(self, opponents: Sequence[Any]) -> None:
        """Add all of these opponents, or none if one does not load."""
        batch, agents, fields = self.batch, self.batch.agents.copy(), []
        for entry in opponents:
            distinct, field = distinct_opponents(entry, batch.games.players)
            loaded = [self._load(each, batch.game.id) if self._load else each for each in distinct]
            fixed = np.array([agent is not None for agent in loaded])
            fields.append(np.where(fixed, len(agents) + fixed.cumsum() - 1, OUTSIDE)[field])
            agents += [agent for agent in loaded if agent is not None]
        batch.agents, self._named = agents, [*self._named, *opponents]
        self._fields = np.vstack([self._fields[:-1], *fields, self._fields[-1]])

    def named_opponents(self, rows: Numbers) -> list[Any]:
        """The opponents of these tables' next deals as they were given, or None for the learner."""
        return [None if at == OUTSIDE else self._named[at] for at in self.opponents[rows].tolist()]

    def set_opponents(self, opponents: Sequence[Any], rows: Numbers, which: Any = 0) -> None:
        """Seat `opponents[which]` from each row's next deal on, and drop those left unseated."""
        batch, known = self.batch, len(self._named)
        self._admit(opponents)
        self.opponents[rows] = np.where(which == OUTSIDE, OUTSIDE, known + which)
        named = _renumber(self.opponents)
        self._named, self._fields = [self._named[i] for i in named], self._fields[[*named, -1]]
        batch.agents = [batch.agents[index] for index in _renumber(self._fields, batch.lineups)]

    def own_seats(self) -> Flags:
        """Which seats of each table the learner plays."""
        lineups = self.batch.lineups
        own: Flags = (lineups == OUTSIDE) & (np.arange(lineups.shape[1]) < self._players[:, None])
        return own

    def results(self) -> Floats:
        """What the games pay each seat as they stand."""
        return self.batch.returns().astype(np.float32)

    def seed(self, seed: object) -> None:
        """Start the deals anew, from the next `reset` on."""
        self._seeds = training_seeds(checked_seed(seed), self.count)

    def seed_table(self, row: int, seed: int) -> None:
        """Give one table the deals that a batch of one has under this seed."""
        self._seeds[row] = training_seeds(seed, 1)[0]

    def take_over(self, games: GameBatch) -> None:
        """Sit down at games that are dealt already. Later deals follow from their generators."""
        self.batch.games, self._seeds = games, games.states["seed"].copy()
        self.batch.begin(self._seeds, self.everywhere)
        self._sit_down(self.everywhere, {})

    def checked_starts(self, positions: object, where: Flags) -> dict[int, object]:
        """The position of each of these tables that has one. A misfit changes nothing."""
        each = () if positions is None else one_start_each(positions, self.count)
        starts = {row: start for row, start in enumerate(each) if where[row] and start is not None}
        games = self.batch.games
        cases = {(id(start), row % len(games.variants)): row for row, start in starts.items()}
        for row in cases.values():
            table_at(starts[row], self.batch.game, games.rules(row), 0)
        return starts

    def reset(self, where: Flags, starts: Mapping[int, object] | None = None) -> None:
        """Deal at these tables, and again wherever the game ends before the learner decides."""
        pending, starts = where.copy(), starts or {}
        for tries in range(1, _MOST_DEALS + 1):
            self._begin(pending, starts)
            pending &= self.batch.over()
            if not np.count_nonzero(pending):
                return
            starts = {row: start for row, start in starts.items() if pending[row]}
            if starts and tries >= _MOST_TRIES_FROM_A_POSITION:
                raise ValueError(
                    "From this position, the game ends before the learner's seat has a decision "
                    "to make. Give another, or leave seat to the position."
                )
        raise ValueError(
            f"In {_MOST_DEALS} deals the learner never had a decision to make. Raise max_steps."
        )

    def _begin(self, where: Flags, starts: Mapping[int, object]) -> None:
        """Deal or load a game at these tables, and play up to the learner's first decision."""
        batch, opening, movers = self.batch, np.where(where, GO_ON, WAIT), {}
        batch.deal(self._seeds, where)
        self.rewarder.begin(where)
        for row, start in starts.items():
            table = table_at(start, batch.game, batch.games.rules(row), int(self._seeds[row]))
            batch.games.load(row, table)
            opening[row], movers[row] = WAIT, table.seat  # a position is shown, forced or not
        self._sit_down(where, movers)
        batch.run(opening)

    def _sit_down(self, where: Flags, movers: Mapping[int, int]) -> None:
        """Seat the learner where it is fixed, or else at a position's mover, or else by lot."""
        wanted = np.full(self.count, _ANY if self._seat is None else self._seat)
        if movers and self._seat is None:
            wanted[list(movers)] = list(movers.values())
        company = self._players, self._fields, self.opponents
        _take_seats(where, self._seeds, wanted, *company, self.seats, self.batch.lineups)


@kernel("learners")
def _take_seats(
    where: Any,
    seeds: Any,
    wanted: Any,
    players: Any,
    fields: Any,
    opponents: Any,
    seats: Any,
    lineups: Any,
) -> None:
    """Seat the learners with their fields to the left, and move the seeds on to the next deal."""
    for row in range(len(where)):
        if where[row]:
            drawn = mix(seeds[row], streams.LEARNER_SEAT) % players[row]
            seats[row] = seat = drawn if wanted[row] == _ANY else wanted[row]
            field = len(fields) - 1 if opponents[row] == OUTSIDE else opponents[row]
            lineups[row, seat] = OUTSIDE
            for place in range(fields.shape[1]):
                lineups[row, (seat + 1 + place) % lineups.shape[1]] = fields[field, place]
            seeds[row] = mix(seeds[row], streams.NEXT_EPISODE)


def _renumber(*indices: Numbers) -> list[int]:
    """Number the indices that are in use from 0, in place, and return what they were."""
    kept = np.setdiff1d(np.concatenate([each.ravel() for each in indices]), OUTSIDE)
    for each in indices:
        used = each != OUTSIDE
        each[used] = np.searchsorted(kept, each[used])
    return list(kept.tolist())
