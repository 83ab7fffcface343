"""One learner at each of many tables, with the other seats played inside.

The Gymnasium and Stable-Baselines3 environments are thin covers over this.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.adapters import shared
from card_envs.core import streams
from card_envs.core.chance import mix
from card_envs.core.compiler.jit import kernel
from card_envs.engine.agent_batch import OUTSIDE, AgentBatch, distinct_opponents
from card_envs.engine.buffers import OwnsArrays
from card_envs.engine.checks import IllegalMove, checked_seed, flag, integers, whole_number
from card_envs.engine.decisions import Agent
from card_envs.engine.kernels import GO_ON, WAIT
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef
from card_envs.engine.starts import one_start_each, table_at
from card_envs.engine.table import Table
from card_envs.engine.tables import MAX_TABLES, Flags, Numbers, training_seeds

_ANY = -1  # in place of a seat: draw one
_MOST_DEALS = 1000
_MOST_TRIES_FROM_A_POSITION = 20


@dataclass(frozen=True)
class Outcome:
    """What a step came to at each table."""

    rewards: NDArray[np.float32]
    terminated: Flags
    truncated: Flags
    illegal: Flags


class Learners(OwnsArrays):
    """`load` makes an agent of each of the `opponents`, now and when they are set later.

    Each of them may be a list, with an agent for each seat to the learner's left.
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
        on_illegal: object = "forfeit",
        dtype: object = np.int8,
        load: Callable[[Any, str], Agent] | None = None,
    ) -> None:
        self.count = whole_number("count", count, 1, MAX_TABLES)
        last = min(rules["players"] for rules in variants) - 1
        self._seat = None if seat is None else whole_number("seat", seat, 0, last)
        self._raises = shared.raises_on_illegal(on_illegal)
        number = checked_seed(seed)
        self.dtype = shared.observation_type(dtype)
        self.batch = AgentBatch(ref, variants, self.count, [], flag("skip_forced", skip_forced))
        self._load, self._named = load, list[Any]()
        self._fields = np.full((1, self.batch.games.players - 1), OUTSIDE)
        """For each of the named opponents, the agent in each other seat. Row -1 has nobody."""
        self._admit(opponents)
        seating = {"seat": self._seat, "skip_forced": skip_forced, "on_illegal": on_illegal}
        self.keywords = {**variants[0], **seating, "game": ref.game.id, "dtype": self.dtype}
        self.batch.lineups[:] = OUTSIDE
        self.seats = np.zeros(self.count, np.int64)
        """The learner's seat at each table."""
        self.opponents = np.zeros(self.count, np.int64)
        """Which of the opponents play the other seats of each table, from its next deal on."""
        self._players = np.resize([rules["players"] for rules in variants], self.count)
        self.live = np.zeros(self.count, np.bool_)
        self.everywhere = np.ones(self.count, np.bool_)
        self.seed(number)

    def _admit(self, opponents: Sequence[Any]) -> None:
        """All of them, or none if one does not load."""
        batch, agents, fields = self.batch, self.batch.agents.copy(), []
        for entry in opponents:
            distinct, field = distinct_opponents(entry, batch.games.players)
            fields.append(len(agents) + field)
            agents += [self._load(each, batch.game.id) if self._load else each for each in distinct]
        batch.agents, self._named = agents, [*self._named, *opponents]
        self._fields = np.vstack([self._fields[:-1], *fields, self._fields[-1]])

    def table(self, row: int) -> Table:
        """A copy of one of the games."""
        return self.batch.table(row)

    def named_opponents(self, rows: Numbers) -> list[Any]:
        """The opponents of these tables' next deals as they were given, or None for the learner."""
        return [None if at == OUTSIDE else self._named[at] for at in self.opponents[rows].tolist()]

    def set_opponents(self, opponents: Sequence[Any], rows: Numbers, which: Any = 0) -> None:
        """From each row's next deal on, that of index `which` plays. Those left out are dropped."""
        batch, known = self.batch, len(self._named)
        self._admit(opponents)
        self.opponents[rows] = np.where(which == OUTSIDE, OUTSIDE, known + which)
        named = _renumber(self.opponents)
        self._named, self._fields = [self._named[i] for i in named], self._fields[[*named, -1]]
        batch.agents = [batch.agents[index] for index in _renumber(self._fields, batch.lineups)]

    def seed(self, seed: object) -> None:
        """Start the deals anew, from the next `reset` on."""
        self._seeds = training_seeds(checked_seed(seed), self.count)

    def seed_table(self, row: int, seed: int) -> None:
        """Give one table the deals that a batch of one has under this seed."""
        self._seeds[row] = training_seeds(seed, 1)[0]

    def checked_starts(self, positions: object, where: Flags) -> dict[int, object]:
        """The position of each of these tables that has one. A misfit changes nothing."""
        each = () if positions is None else one_start_each(positions, self.count)
        starts = {row: start for row, start in enumerate(each) if where[row] and start is not None}
        games = self.batch.games
        cases = {(id(start), row % len(games.variants)): row for row, start in starts.items()}
        for row in cases.values():
            table_at(starts[row], self.batch.game, games.rules(row), 0)
        return starts

    def reset(self, where: Flags, starts: dict[int, object] | None = None) -> None:
        """Deal at these tables, and again wherever the game ends before the learner decides."""
        batch, pending = self.batch, where.copy()
        self.live &= ~where
        for tries in range(1, _MOST_DEALS + 1):
            self._deal(pending, starts or {})
            opening = np.where(pending, GO_ON, WAIT)
            if starts:
                opening[list(starts)] = (
                    WAIT  # a position that was asked for is shown, forced or not
                )
            batch.run(opening)
            pending &= batch.over()
            if not pending.any():
                self.live |= where
                return
            if starts and tries >= _MOST_TRIES_FROM_A_POSITION and pending[list(starts)].any():
                raise ValueError(
                    "From this position, the game ends before the learner's seat has a decision "
                    "to make. Give another, or leave seat to the position."
                )
        raise ValueError(
            f"In {_MOST_DEALS} deals the learner never had a decision to make. Raise max_steps."
        )

    def _deal(self, where: Flags, starts: dict[int, object]) -> None:
        batch, wanted = self.batch, np.full(self.count, _ANY if self._seat is None else self._seat)
        batch.deal(self._seeds, where)
        for row, start in starts.items():
            if where[row]:
                table = table_at(start, batch.game, batch.games.rules(row), int(self._seeds[row]))
                batch.games.load(row, table)
                if self._seat is None:
                    wanted[row] = table.seat
        company = self._players, self._fields, self.opponents
        _take_seats(where, self._seeds, wanted, *company, self.seats, batch.lineups)

    def step(self, actions: object, where: Flags) -> Outcome:
        """Play the learners' actions at these tables, and then the others' until they are back."""
        batch, numbers = self.batch, integers("actions", actions, self.count)
        if not self.live[where].all():
            raise RuntimeError(shared.NEEDS_RESET)
        illegal = self._illegal(numbers, where)
        self.live &= ~where  # should an opponent raise, it is not the learner's turn
        batch.run(np.where(where & ~illegal, numbers, WAIT))
        rewards, won, cut = (
            np.empty(self.count, np.float32),
            np.empty_like(where),
            np.empty_like(where),
        )
        batch.game.kernels.settle(batch.states, self.seats, where, rewards, won, cut)
        rewards[illegal] = shared.FORFEIT
        won |= illegal
        self.live |= where & ~(won | cut)
        return Outcome(rewards, won, cut, illegal)

    def _illegal(self, actions: Numbers, where: Flags) -> Flags:
        """Find the forfeits, or raise before anything has changed."""
        batch, illegal, refusals = self.batch, np.zeros_like(where), list[str]()
        first_refused, row = batch.game.kernels.first_refused, -1
        while (row := first_refused(batch.states, actions, where, row + 1, self.count)) >= 0:
            illegal[row] = True
            out_of_range = not 0 <= actions[row] < len(batch.game.actions)
            if not refusals or out_of_range:
                place = f"Table {row}: " if self.count > 1 else ""
                refusals.append(place + batch.table(row).refusal(int(actions[row])))
            if self._raises or out_of_range:
                raise IllegalMove(refusals[-1])
        if refusals:
            shared.warn_of_forfeit(refusals[0])
        return illegal

    def observe(self) -> tuple[NDArray[Any], NDArray[np.int8]]:
        """Fresh observations and masks for the learners. A finished game's mask is all zero."""
        observations, masks = self._observe(self.everywhere)
        if not self.live.all():
            masks[~self.live] = 0
        return observations.astype(self.dtype, copy=False), masks

    def observations_at(self, where: Flags) -> NDArray[Any]:
        """A row for each of these tables."""
        return self._observe(where)[0].compress(where, axis=0).astype(self.dtype, copy=False)

    def _observe(self, where: Flags) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        game = self.batch.game
        observations = np.empty((self.count, game.layout.size), np.int8)
        masks = np.empty((self.count, len(game.actions)), np.int8)
        game.kernels.observe_rows(self.batch.states, self.seats, where, observations, masks)
        return observations, masks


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
