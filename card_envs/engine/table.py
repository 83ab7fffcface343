"""One game, for search, analysis and play."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from card_envs.core.bits import members
from card_envs.core.state import WORD_BITS
from card_envs.drawing import pictures, svg
from card_envs.drawing.shapes import Scene
from card_envs.engine.checks import IllegalMove, checked_seed, flag, shown, whole_number
from card_envs.engine.game import Game, States
from card_envs.engine.history import Digest, Leg, copied, digest, events, history
from card_envs.engine.kernels import OVER, REFUSED
from card_envs.engine.moves import Events, checked_length
from card_envs.engine.options import Rules, variations
from card_envs.engine.registry import GameRef
from card_envs.engine.snapshots import read_position, write_position, write_view
from card_envs.engine.table_base import TableBase
from card_envs.text.narration import move_in_words
from card_envs.text.words import View

_ONE_ROW = np.ones(1, np.bool_)
_empty, _INT8 = np.empty, np.dtype(np.int8)  # looking them up in `np` takes as long as the call


@dataclass(frozen=True)
class Origin:
    """Where a table's game began. With the actions since, this is all that replays it."""

    states: States
    dealt_with: int | None = None
    """The seed of the deal. Without one, it takes the first state's position and generator."""
    resampled_for: int | None = None
    past: tuple[Leg, ...] = ()
    """How that seat got here. It serves that seat's history, and nothing else."""
    moved: frozenset[int] = frozenset()
    """The seats that had made a decision before the resample."""


def _deal(game: Game, blank: States, seed: int) -> Origin:
    states = copied(blank)
    game.kernels.deal(states, blank, np.array([seed], np.int64), _ONE_ROW)
    return Origin(states, dealt_with=seed)


class Table(TableBase):
    """One game in progress: `Table("traffic", seed=7, players=3)`.

    The same seed and actions give the same game everywhere. Without a seed, the deal is new.
    """

    def __init__(self, game: str, seed: SupportsIndex | None = None, **rules: Any) -> None:
        self.ref = GameRef(game)
        self.checked_rules = self.definition.rules(rules)
        self._begin(
            _deal(self.definition, self.definition.blank(self.checked_rules), checked_seed(seed))
        )

    @classmethod
    def from_position(cls, position: Mapping[str, Any], seed: SupportsIndex | None = 0) -> Table:
        """A table at a position. The seed decides `"?"` cards, those left out, and shuffles."""
        game, rules, states = read_position(position, checked_seed(seed))
        return cls.from_origin(GameRef(game.id), rules, Origin(states))

    @classmethod
    def from_origin(cls, ref: GameRef, rules: Rules, origin: Origin) -> Table:
        """A table at the start of a game, from checked arguments."""
        table = cls.__new__(cls)
        table.ref, table.checked_rules = ref, rules
        table._begin(origin)  # noqa: SLF001 (a Table's own, here and below)
        return table

    @classmethod
    def dealt(cls, ref: GameRef, rules: Rules, seed: int, blank: States | None = None) -> Table:
        """A newly dealt table, from checked arguments. Keeping `blank` saves time on each deal."""
        blank = ref.game.blank(rules) if blank is None else blank
        return cls.from_origin(ref, rules, _deal(ref.game, blank, seed))

    def _begin(self, origin: Origin) -> None:
        self.origin = origin
        self.states = copied(origin.states)
        self.actions_played: list[int] = []
        self.movers: list[int] = []  # who made each
        self.mover = self.seat
        self._replayed = 0, origin.states  # a number of actions, and the state after them
        self._digests: dict[int, Digest] = {}

    def catch_up(self, states: States, movers: list[int], actions: list[int]) -> None:
        """Take over the moves that a batch has made since, and the state that they led to."""
        self.states = copied(states)
        self.movers += movers
        self.actions_played += actions
        self.mover = self.seat

    @property
    def seat(self) -> int:
        """Who decides now. It has no meaning once the game is over."""
        return int(self.states["seat"][0])

    @property
    def steps(self) -> int:
        """The number of decisions made so far."""
        return int(self.states["steps"][0])

    @property
    def done(self) -> bool:
        """Whether the game is won or truncated."""
        return bool(self.states["winners"][0]) or self.steps >= self.checked_rules["max_steps"]

    @property
    def truncated(self) -> bool:
        """Whether the game reached `max_steps` with no winner."""
        return self.done and not self.winners

    @property
    def winners(self) -> list[int]:
        """The seats that won or share the win. It is empty until then, and after truncation."""
        return members(self.states["winners"][0])

    @property
    def returns(self) -> list[float]:
        """Each seat's return. They are 0 until the game is won, and always sum to 0."""
        returns = np.empty((1, self.players))
        self.definition.kernels.returns(self.states, returns)
        return list(returns[0].tolist())

    def legal_actions(self) -> list[int]:
        """The numbers of the actions open to the seat to move, ascending."""
        words = self.states["legal"][0].tolist()
        return [
            WORD_BITS * index + bit for index, word in enumerate(words) for bit in members(word)
        ]

    def play(self, action: SupportsIndex | str) -> None:
        """Make a decision, by name or number. `IllegalMove` leaves the table as it was."""
        number = self.definition.action_number(action)
        if self.try_play(number) == REFUSED:
            raise IllegalMove(self.refusal(number))

    def try_play(self, action: int) -> int:
        """Try an action that is in range. Returns the seat to move, `OVER` or `REFUSED`."""
        result: int = self.ref.game.kernels.play(self.states, action)
        if result >= OVER:
            self.actions_played.append(action)
            self.movers.append(self.mover)
            self.mover = result
        return result

    def take_back(self) -> None:
        """Undo the last action, by replaying the others."""
        actions = self.actions_played[:-1]
        self._begin(self.origin)
        for action in actions:
            self.try_play(action)

    def refusal(self, action: int) -> str:
        """The message that says why an action can't be played."""
        names = self.action_names
        if not 0 <= action < len(names):
            return self.definition.out_of_range(action)
        if self.done:
            return f"The game is over, so {names[action]!r} can't be played. Deal a new one."
        legal = ", ".join(names[number] for number in self.legal_actions())
        return f"Seat {self.seat} may not choose {names[action]!r} ({action}) now. Legal: {legal}."

    def checked_seat(self, seat: object) -> int:
        """A seat's number, checked. None is the seat to move."""
        return self.seat if seat is None else whole_number("seat", seat, 0, self.players - 1)

    def observe_with_mask(self, seat: int) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """A fresh observation and mask for a seat that is in range."""
        game = self.ref.game
        observation, mask = _empty(game.layout.size, _INT8), _empty(len(game.actions), _INT8)
        game.kernels.observe(self.states, seat, observation, mask)
        return observation, mask

    def observe(self, seat: SupportsIndex | None = None) -> NDArray[np.int8]:
        """What a seat knows, as the array that the environments give. By default, the mover's."""
        return self.observe_with_mask(self.checked_seat(seat))[0]

    def view(self, seat: SupportsIndex | None = None) -> View:
        """What a seat knows, as a readable, JSON-ready dict."""
        return write_view(
            self.definition, self.checked_rules, self.states[0], self.checked_seat(seat)
        )

    def history(self, seat: SupportsIndex | None = None) -> list[dict[str, Any]]:
        """All that a seat has seen and done, in order, as JSON-ready dicts.

        Each has the `seat` that moved, its `action` as far as this seat saw it, and this seat's
        `view` afterwards. The first has only the view at the start. A table that was resampled for
        a seat keeps that seat's history, and the others' begin at the resample.
        """
        observer = self.checked_seat(seat)
        return history(self.definition, self.checked_rules, observer, self._legs(observer))

    def history_key(self, seat: SupportsIndex | None = None) -> str:
        """A hash of a seat's history, leaving out what has no bearing on play, such as nicknames.

        Under the same rules, it is the same for two tables that the seat could never tell apart.
        """
        observer = self.checked_seat(seat)
        if known := self._digests.get(observer):
            since = Leg(known.states, self.actions_played[known.played :])
            value = digest(self.definition, observer, [since], known.value)
        else:
            value = digest(self.definition, observer, self._legs(observer))
        self._digests[observer] = Digest(value, len(self.actions_played), copied(self.states))
        return value.hex()

    def events(self, length: SupportsIndex, seat: SupportsIndex | None = None) -> Events:
        """The last `length` moves (4,096 at most) as a seat saw them, with shape (length, 2).

        Each is the mover, counted to the left from this seat, and the action's place in
        `event_names`. The latest comes last, and a short history is padded in front with -1.
        """
        size, observer = checked_length(length), self.checked_seat(seat)
        return events(self.definition, self.players, observer, self._legs(observer), size)

    def last_moves(self, seat: int, count: int) -> list[str]:
        """The latest moves, oldest first, as sentences for a seat."""
        game = self.definition
        entries = history(game, self.checked_rules, seat, self._legs(seat), count)
        return [
            move_in_words(game, after["action"], before["view"], after["view"])
            for before, after in pairwise(entries)
        ]

    def _legs(self, seat: int) -> tuple[Leg, ...]:
        origin = self.origin
        past = origin.past if seat == origin.resampled_for else ()
        if past and not self.actions_played:
            return past
        return (*past, Leg(origin.states, tuple(self.actions_played), tuple(self.movers)))

    def text(self, seat: SupportsIndex | None = None, *, reveal: bool = False) -> str:
        """A seat's view as text. `reveal` shows every hand."""
        hands = self.definition.hands(self.states[0]) if flag("reveal", reveal) else None
        return self.definition.text(self.view(seat), hands)

    def svg(self, seat: SupportsIndex | None = None, *, reveal: bool = False) -> str:
        """A picture of a seat's view, as SVG. `reveal` shows every hand."""
        return svg.paint(self.scene(self.checked_seat(seat), reveal))

    def pixels(
        self, seat: SupportsIndex | None = None, *, reveal: bool = False
    ) -> NDArray[np.uint8]:
        """The same picture as an RGB array of shape (height, width, 3)."""
        return np.array(pictures.image(self.scene(self.checked_seat(seat), reveal)))

    def scene(self, seat: int, reveal: bool, agents: Sequence[str] = ()) -> Scene:
        """What a seat sees, ready to be painted. `agents` names who plays in each seat."""
        game, view = self.definition, self.view(seat)
        legal = self.legal_actions() if seat == self.seat else []
        return pictures.scene(
            game,
            view,
            self.position() if flag("reveal", reveal) else None,
            title=game.title,
            options=variations(game.options, self.checked_rules),
            details=game.describe(view),
            legal=[game.actions[action] for action in legal],
            last_move=self.last_move(seat, reveal),
            agents=agents,
        )

    def last_move(self, seat: int, reveal: bool = False) -> str:
        """The last move as a sentence for a seat, or "" if the table has seen none."""
        if not self.actions_played:
            return ""
        game, action = self.definition, self.actions_played[-1]
        before = write_view(game, self.checked_rules, self._one_move_ago()[0], seat)
        name = game.actions[action] if reveal else game.action_as_seen(action, before)
        return move_in_words(game, name, before, self.view(seat))

    def _one_move_ago(self) -> States:
        """The state before the last action, replayed from where this last stopped."""
        played, earlier = self._replayed
        states = copied(earlier)
        for action in self.actions_played[played:-1]:
            self.definition.kernels.play(states, action)
        self._replayed = len(self.actions_played) - 1, states
        return states

    def _repr_svg_(self) -> str:
        return self.svg()

    def position(self) -> dict[str, Any]:
        """The whole game as a JSON-ready dict, hidden cards included."""
        return write_position(self.definition, self.checked_rules, self.states[0])

    def copy(self) -> Table:
        """An exact copy, future shuffles included."""
        twin = type(self).__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin.states = copied(self.states)
        twin.actions_played, twin.movers = self.actions_played.copy(), self.movers.copy()
        twin._digests = self._digests.copy()  # noqa: SLF001
        return twin

    def resample(self, seat: SupportsIndex, seed: SupportsIndex | None = None) -> Table:
        """A copy that looks the same to that seat, with all that it can't know drawn afresh."""
        observer, number = self.checked_seat(seat), checked_seed(seed)
        seats = np.array([observer], np.int64)
        states = copied(self.states)
        self.definition.kernels.resample(states, seats, np.array([number], np.int64))
        moved = self.origin.moved.union(self.movers)
        origin = Origin(states, resampled_for=observer, past=self._legs(observer), moved=moved)
        twin = self.from_origin(self.ref, self.checked_rules, origin)
        known = self._digests.get(observer)
        if known and known.played == len(self.actions_played):
            twin._digests[observer] = Digest(known.value, 0, states)  # noqa: SLF001
        return twin

    def __copy__(self) -> Table:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, object]) -> Table:
        return self.copy()

    def __setstate__(self, stored: dict[str, Any]) -> None:
        self.__dict__.update(stored)
        self.states = copied(self.states)  # some unpicklers, such as Ray's, give read-only arrays

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Table {self.definition.id}, {self.players} players, step {self.steps}>"


def one_table(table: object) -> Table:
    """The value if it is a `Table`, or a `ValueError` that says how to get one."""
    if not isinstance(table, Table):
        raise ValueError(
            f'Give a table, such as Table("traffic"), not {shown(table)}. One game of a batch is '
            "tables.table(index), and an environment's is env.unwrapped.table."
        )
    return table
