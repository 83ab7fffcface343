"""One game, for search, analysis and play."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from card_envs.core.bits import members
from card_envs.core.state import WORD
from card_envs.engine.checks import IllegalMove, checked_seed, whole_number
from card_envs.engine.game import Game, States, View
from card_envs.engine.history import Digest, Leg, digest, history
from card_envs.engine.history import copied as copied
from card_envs.engine.kernels import OVER, REFUSED
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef
from card_envs.engine.ruled import Ruled
from card_envs.engine.snapshots import read_position, write_position, write_view
from card_envs.engine.text import render_text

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


def _deal(game: Game, blank: States, seed: int) -> Origin:
    states = copied(blank)
    game.kernels.deal(states, blank, np.array([seed], np.int64), _ONE_ROW)
    return Origin(states, dealt_with=seed)


class Table(Ruled):
    """One game in progress: `Table("traffic", seed=7, players=3)`.

    The same seed and actions give the same game everywhere. Without a seed, the deal is new.
    """

    def __init__(self, game: str, seed: SupportsIndex | None = None, **rules: Any) -> None:
        self._ref = GameRef(game)
        self._rules = self._game.rules(rules)
        self._begin(_deal(self._game, self._game.blank(self._rules), checked_seed(seed)))

    @classmethod
    def from_position(cls, position: Mapping[str, Any], seed: SupportsIndex | None = 0) -> Table:
        """A table at a position. The seed shuffles the cards left out, and all later shuffles."""
        game, rules, states = read_position(position, checked_seed(seed))
        return cls._at(GameRef(game.id), rules, Origin(states))

    @classmethod
    def _at(cls, ref: GameRef, rules: Rules, origin: Origin) -> Table:
        table = cls.__new__(cls)
        table._ref, table._rules = ref, rules
        table._begin(origin)
        return table

    @classmethod
    def _dealt(cls, ref: GameRef, rules: Rules, seed: int, blank: States | None = None) -> Table:
        """Like the constructor, for checked arguments. Who deals often keeps the rules' `blank`."""
        blank = ref.game.blank(rules) if blank is None else blank
        return cls._at(ref, rules, _deal(ref.game, blank, seed))

    def _begin(self, origin: Origin) -> None:
        self._origin = origin
        self._states = copied(origin.states)
        self._actions: list[int] = []
        self._movers: list[int] = []  # who made each
        self._mover = self.seat
        self._digests: dict[int, Digest] = {}

    @property
    def seat(self) -> int:
        """Who decides now. It has no meaning once the game is over."""
        return int(self._states["seat"][0])

    @property
    def steps(self) -> int:
        """Decisions made so far."""
        return int(self._states["steps"][0])

    @property
    def done(self) -> bool:
        """The game is won, or truncated."""
        return bool(self._states["winners"][0]) or self.steps >= self._rules["max_steps"]

    @property
    def truncated(self) -> bool:
        """The game reached `max_steps` with no winner."""
        return self.done and not self.winners

    @property
    def winners(self) -> list[int]:
        return members(self._states["winners"][0])

    @property
    def returns(self) -> list[float]:
        """Each seat's return. They are 0 until the game is won, and always sum to 0."""
        returns = np.empty((1, self.players))
        self._game.kernels.returns(self._states, returns)
        return list(returns[0].tolist())

    def legal_actions(self) -> list[int]:
        """The numbers of the actions open to the seat to move, ascending."""
        words = self._states["legal"][0].tolist()
        return [WORD * index + bit for index, word in enumerate(words) for bit in members(word)]

    def play(self, action: SupportsIndex | str) -> None:
        """Make a decision, by name or number. `IllegalMove` leaves the table as it was."""
        number = self._game.action_number(action)
        if self._play(number) == REFUSED:
            raise IllegalMove(self._refusal(number))

    def _play(self, action: int) -> int:
        """Try an action that is in range. Returns the seat to move, `OVER` or `REFUSED`."""
        result: int = self._ref.game.kernels.play(self._states, action)
        if result >= OVER:
            self._actions.append(action)
            self._movers.append(self._mover)
            self._mover = result
        return result

    def _refusal(self, action: int) -> str:
        names = self.action_names
        if not 0 <= action < len(names):
            return self._game.out_of_range(action)
        if self.done:
            return f"The game is over, so {names[action]!r} can't be played. Deal a new one."
        legal = ", ".join(names[number] for number in self.legal_actions())
        return f"Seat {self.seat} may not choose {names[action]!r} ({action}) now. Legal: {legal}."

    def _seat(self, seat: object) -> int:
        return self.seat if seat is None else whole_number("seat", seat, 0, self.players - 1)

    def _observe(self, seat: int) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """A fresh observation and mask for a seat that is in range."""
        game = self._ref.game
        observation, mask = _empty(game.layout.size, _INT8), _empty(len(game.actions), _INT8)
        game.kernels.observe(self._states, seat, observation, mask)
        return observation, mask

    def observe(self, seat: SupportsIndex | None = None) -> NDArray[np.int8]:
        """What a seat knows, as the array that the environments give. By default, the mover's."""
        return self._observe(self._seat(seat))[0]

    def view(self, seat: SupportsIndex | None = None) -> View:
        """What a seat knows, as a readable, JSON-ready dict."""
        return write_view(self._game, self._rules, self._states[0], self._seat(seat))

    def history(self, seat: SupportsIndex | None = None) -> list[dict[str, Any]]:
        """All that a seat has seen and done, in order, as JSON-ready dicts.

        Each has the `seat` that moved, its `action` as far as this seat saw it, and this seat's
        `view` afterwards. The first has only the view at the start. A table that was resampled for
        a seat keeps that seat's history, and the others' begin at the resample.
        """
        observer = self._seat(seat)
        return history(self._game, self._rules, observer, self._legs(observer))

    def history_key(self, seat: SupportsIndex | None = None) -> str:
        """A hash of a seat's history, leaving out what has no bearing on play, such as nicknames.

        Under the same rules, it is the same for two tables that the seat could never tell apart.
        """
        observer = self._seat(seat)
        if known := self._digests.get(observer):
            since = Leg(known.states, self._actions[known.played :])
            value = digest(self._game, observer, [since], known.value)
        else:
            value = digest(self._game, observer, self._legs(observer))
        self._digests[observer] = Digest(value, len(self._actions), copied(self._states))
        return value.hex()

    def _legs(self, seat: int) -> tuple[Leg, ...]:
        origin = self._origin
        past = origin.past if seat == origin.resampled_for else ()
        if past and not self._actions:
            return past
        return (*past, Leg(origin.states, tuple(self._actions)))

    def text(self, seat: SupportsIndex | None = None, *, reveal: bool = False) -> str:
        """A seat's view as text. `reveal` shows every hand."""
        hands = self._game.hands(self._states[0]) if reveal else None
        return render_text(self._game, self.view(seat), hands)

    def svg(self, seat: SupportsIndex | None = None, *, reveal: bool = False) -> str:
        """A picture of a seat's view, as SVG. `reveal` shows every hand."""
        from card_envs.engine import pictures

        return pictures.svg(self, self._seat(seat), reveal)

    def pixels(
        self, seat: SupportsIndex | None = None, *, reveal: bool = False
    ) -> NDArray[np.uint8]:
        """The same picture as an RGB array of shape (height, width, 3)."""
        from card_envs.engine import pictures

        return pictures.pixels(self, self._seat(seat), reveal)

    def _repr_svg_(self) -> str:
        return self.svg()

    def position(self) -> dict[str, Any]:
        """The whole game as a JSON-ready dict, hidden cards included."""
        return write_position(self._game, self._rules, self._states[0])

    def copy(self) -> Table:
        """An exact copy, future shuffles included."""
        twin = type(self).__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin._states = copied(self._states)
        twin._actions, twin._movers = self._actions.copy(), self._movers.copy()
        twin._digests = self._digests.copy()
        return twin

    def resample(self, seat: SupportsIndex, seed: SupportsIndex | None = None) -> Table:
        """A copy that looks the same to that seat, with all that it can't know drawn afresh."""
        observer, number = self._seat(seat), checked_seed(seed)
        seats = np.array([observer], np.int64)
        states = copied(self._states)
        self._game.kernels.resample(states, seats, np.array([number], np.int64))
        origin = Origin(states, resampled_for=observer, past=self._legs(observer))
        twin = self._at(self._ref, self._rules, origin)
        known = self._digests.get(observer)
        if known and known.played == len(self._actions):
            twin._digests[observer] = Digest(known.value, 0, states)
        return twin

    def __copy__(self) -> Table:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, object]) -> Table:
        return self.copy()

    def __setstate__(self, stored: dict[str, Any]) -> None:
        self.__dict__.update(stored)
        self._states = copied(self._states)  # some unpicklers, such as Ray's, give read-only arrays

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Table {self._game.id}, {self.players} players, step {self.steps}>"
