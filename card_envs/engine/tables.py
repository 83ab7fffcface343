"""Many games in one compiled call."""

import copy
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from card_envs.core import streams
from card_envs.core.chance import SEEDS, mix, mix_many
from card_envs.core.driving import Kernel
from card_envs.engine.buffers import OwnsArrays
from card_envs.engine.checks import (
    IllegalMove,
    as_whole,
    checked_seed,
    flag,
    integers,
    one_for_each,
    whole_number,
)
from card_envs.engine.game import States
from card_envs.engine.game_batch import Flags, GameBatch, Numbers
from card_envs.engine.interrupts import uninterrupted
from card_envs.engine.moves import Events, checked_length
from card_envs.engine.registry import GameRef
from card_envs.engine.starts import Start, one_start_each, table_at
from card_envs.engine.table import Table
from card_envs.engine.table_base import TableBase
from card_envs.engine.threads import MAX_THREADS, in_slices

MAX_TABLES = 2**22


def seed_stream(seed: int, indices: Numbers) -> Numbers:
    """The seeds of an evaluation's deals with these indices."""
    seeds: Numbers = mix_many(mix(seed, streams.DEALS), indices)
    return seeds


def training_seeds(seed: int, count: int) -> Numbers:
    """The seeds of a batch's first deals, which are not those of an evaluation."""
    return seed_stream(mix(seed, streams.TRAINING), np.arange(count))


class Tables(TableBase, OwnsArrays):
    """A batch of games under the same rules: `Tables("traffic", 1024, seed=0, players=4)`.

    A finished game reports its result and is dealt again in the same step. With `autoreset=False`
    it stays as it ended until `reset`. Each table has its own random stream, so results don't
    depend on `threads` or `count`. The arrays are buffers that the next step overwrites.
    """

    def __init__(
        self,
        game: str,
        count: SupportsIndex,
        seed: SupportsIndex | None = None,
        *,
        threads: SupportsIndex = 1,
        autoreset: bool = True,
        **rules: Any,
    ) -> None:
        self.ref = GameRef(game)
        self.checked_rules = self.definition.rules(rules)
        self._count = count = whole_number("count", count, 1, MAX_TABLES)
        self._threads = whole_number("threads", threads, 1, MAX_THREADS)
        self.autoreset = flag("autoreset", autoreset)
        number = checked_seed(seed)
        self.games = GameBatch(
            self.ref, [self.checked_rules], np.zeros(count, self.definition.state)
        )
        self._everywhere = np.ones(count, np.bool_)
        self._seats = np.zeros(count, np.int64)
        self._observations, self._masks = self._buffers()
        self._rewards = np.zeros((count, self.players), np.float32)
        self._terminated = np.zeros(count, np.bool_)
        self._truncated = np.zeros(count, np.bool_)
        self.reset(number)

    @property
    def _states(self) -> States:
        return self.games.states

    # Users get views, so that nothing they do to an array's shape or type reaches a kernel.

    @property
    def seats(self) -> Numbers:
        """The seat to move at each table."""
        return self._seats.view()

    @property
    def observations(self) -> NDArray[np.int8]:
        """What the seat to move knows, a row for each table."""
        return self._observations.view()

    @property
    def masks(self) -> NDArray[np.int8]:
        """The legal actions of the seat to move. A finished game's row is all zero."""
        return self._masks.view()

    @property
    def rewards(self) -> NDArray[np.float32]:
        """What the last step paid each seat of each table. A game's result is paid once."""
        return self._rewards.view()

    @property
    def terminated(self) -> Flags:
        """Where the last step won the game, or it lies won and waits for `reset`."""
        return self._terminated.view()

    @property
    def truncated(self) -> Flags:
        """Where the game reached `max_steps`, in the last step or while it waits for `reset`."""
        return self._truncated.view()

    def __len__(self) -> int:
        return self._count

    @uninterrupted
    def reset(
        self,
        seeds: ArrayLike | None = None,
        where: ArrayLike | None = None,
        *,
        positions: Start | Sequence[Start | None] | None = None,
    ) -> None:
        """Deal again, at all tables or at those that the booleans `where` choose.

        With a seed for each table, each deals as a `Table` does with it. One number seeds the batch
        as the constructor does. Without seeds, each table goes on along its own stream.

        `positions` is a position or a `Table` to start from instead, or a list with one for each
        table. The seeds shuffle what a position leaves out; a `Table` is copied with its history.
        """
        chosen, numbers = self._where(where), self._seeds(seeds)
        starts = () if positions is None else one_start_each(positions, self._count)
        tables = {
            row: table_at(start, self.definition, self.checked_rules, int(numbers[row]))
            for row, start in enumerate(starts)
            if chosen[row] and start is not None
        }
        self.games.deal(numbers, chosen)
        for row, table in tables.items():
            self.games.load(row, table)
        self.refresh(chosen)
        self._rewards[chosen] = self._terminated[chosen] = self._truncated[chosen] = False

    def refresh(self, where: Flags) -> None:
        """Write these tables' seats, observations and masks anew from their states."""
        seats, shown = self._states["seat"].copy(), (self._observations, self._masks)
        self.definition.kernels.observe_rows(self._states, seats, where, *shown)
        self._seats[:] = seats

    @uninterrupted
    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> None:
        """Make one decision at every table, or at those that `where` chooses.

        `actions` has an entry for every table. If any chosen one is illegal, or its game is over,
        nothing changes.
        """
        numbers, chosen = integers("actions", actions, self._count), self._where(where)
        self.require_legal(numbers, chosen)
        self._rewards.view(np.uint8).fill(0)  # bytes are filled several times as fast
        inputs = (self._states, self.games.blanks, numbers, chosen, self.autoreset)
        shown = (self._seats, self._observations, self._masks)
        results = (self._rewards, self._terminated, self._truncated)
        log = self.games.log
        past = (log.moves, log.lengths, log.dealt_with)
        if any(self._in_slices(self.definition.kernels.step, *inputs, *shown, *results, *past)):
            log.grow()
        self.games.changes += 1

    def require_legal(self, actions: Numbers, where: Flags) -> None:
        """Raise `IllegalMove` for the first of these tables that would refuse its action."""
        first_refused = self.definition.kernels.first_refused
        for row in self._in_slices(first_refused, self._states, actions, where):
            if row >= 0:
                raise IllegalMove(f"Table {row}: {self.table(row).refusal(int(actions[row]))}")

    def _in_slices(self, kernel: Kernel, *args: Any) -> list[Any]:
        return in_slices(kernel, args, self._count, self._threads)

    def random_actions(self) -> Numbers:
        """A legal action for each table, all equally likely; 0 where the game is over."""
        actions = np.empty(self._count, np.int64)
        self._in_slices(self.definition.kernels.random_actions, self._states, actions)
        return actions

    def observe(self, seats: ArrayLike) -> NDArray[np.int8]:
        """Fresh observations for one seat of each table, or for the same seat of all."""
        if as_whole(seats) is not None:
            seats = np.full(self._count, whole_number("seat", seats, 0, self.players - 1))
        numbers = integers("seats", seats, self._count)
        for extreme in (numbers.min(), numbers.max()):
            whole_number("each seat", int(extreme), 0, self.players - 1)
        return self.games.observe(numbers)[0]

    def state(self) -> NDArray[np.int8]:
        """Every seat's observation, in a fresh row for each table, for centralised critics.

        They stand side by side from seat 0 up, so `state().reshape(count, players, -1)[:, seat]`
        is `observe(seat)`.
        """
        return self.games.state()

    def hands(self) -> NDArray[np.int8]:
        """How many of each of `card_names` every seat holds, for critics and auxiliary losses.

        It is a fresh array of shape (tables, seats, cards), with the seats from 0 up.
        """
        return self.games.hands()

    def events(self, length: SupportsIndex) -> Events:
        """`Table.events` for the seat to move at each table, with shape (tables, length, 2)."""
        rows = np.arange(self._count)
        return self.games.events(rows, self._states["seat"], checked_length(length))

    def table(self, index: SupportsIndex) -> Table:
        """One of the games as a `Table` of its own: an exact copy, with its history."""
        return self.games.table(whole_number("index", index, 0, self._count - 1))

    def _buffers(self) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        return (
            np.empty((self._count, self.definition.layout.size), np.int8),
            np.empty((self._count, len(self.definition.actions)), np.int8),
        )

    def _where(self, where: ArrayLike | None) -> Flags:
        if where is None:
            return self._everywhere
        return np.array(one_for_each("where", where, self._count, "b", "booleans"))

    def _seeds(self, seeds: ArrayLike | None) -> Numbers:
        if seeds is None:
            following: Numbers = mix_many(self._states["seed"], streams.AUTORESET)
            return following
        if not isinstance(seeds, list | tuple | range) and np.ndim(seeds) == 0:
            return training_seeds(checked_seed(seeds), self._count)
        if isinstance(seeds, np.ndarray):
            numbers = integers("seeds", seeds, self._count)
            if numbers.min() >= 0 and numbers.max() < SEEDS:
                return numbers
        each = one_for_each("seeds", seeds, self._count, "O", "whole numbers")
        return np.array([checked_seed(seed) for seed in each], np.int64)

    def __copy__(self) -> "Tables":
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        return f"<Tables {self.definition.id}, {self._count} of {self.players} players>"
