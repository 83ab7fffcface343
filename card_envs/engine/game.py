"""What the engine needs to know about a game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.core.driving import no_misplays, no_progress
from card_envs.core.layout import Layout
from card_envs.core.state import State
from card_envs.core.symmetry import Symmetry
from card_envs.drawing.furniture import Furniture
from card_envs.engine.checks import IllegalMove, as_integer, shown, unknown
from card_envs.engine.kernels import Kernels
from card_envs.engine.names import Names
from card_envs.engine.options import Option, Rules, settle
from card_envs.engine.position import PositionReader

View = dict[str, Any]
States = NDArray[np.void]


def _any_rules(rules: Rules) -> None:
    pass


def _all_public(action: str) -> str:
    return action


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Game:
    """One version of one game. The guide "Add a game" walks through each field."""

    name: str
    version: int
    title: str
    summary: str
    options: tuple[Option, ...]
    actions: tuple[str, ...]
    state: np.dtype[np.void]
    layout: Layout

    # Compiled.
    deal: Callable[[State], None]
    """Set up a state that is all zero but for its options, its generator and the first seat."""
    allow_actions: Callable[[State], None]
    """Call `allow` for each action that the seat to move may take."""
    apply: Callable[[State, int], None]
    """Carry out an action. Set `seat` to whoever decides next, or call `win`."""
    observe: Callable[[State, int, NDArray[np.int8]], None]
    """Write what a seat knows into an array of zeros."""
    resample: Callable[[State, int], None]
    """Draw afresh all that a seat can't know, without regard to what it really was."""
    progress: Callable[[State, int], float] = no_progress
    """How well a seat stands: its chance to win is roughly proportional to e to this power."""
    is_misplay: Callable[[State, int], bool] = no_misplays
    """Whether `apply` takes an action although the mask does not show it."""
    cards_add_up: Callable[[State], bool] | None = None
    """Whether every card is in exactly one place. `card-envs soak` asks after each decision."""

    # Plain Python.
    hands: Callable[[State], list[list[str]]]
    """The cards of every seat."""
    view: Callable[[State, int], View]
    """The game's own keys of what a seat knows."""
    describe: Callable[[View], list[str]]
    """A view's own keys as lines of text."""
    write_position: Callable[[State], dict[str, Any]]
    """The game's own keys of a position."""
    read_position: Callable[[State, PositionReader], None]
    """Fill a blank state from a position, or raise `ValueError`."""
    check_rules: Callable[[Rules], None] = _any_rules
    """Raise `ValueError` for options that don't go together."""
    public_action: Callable[[str], str] = _all_public
    """An action's name as the other seats get to see it."""
    symmetry: Callable[[], Symmetry] | None = None
    """The relabellings under which the game is the same, which networks use to learn faster."""

    # For people. A game without these gets a plain picture, and its actions' names for words.
    furnish: Callable[[View, dict[str, Any] | None], Furniture] | None = None
    """The game's part of a picture of a view. The position comes too if all cards are shown."""
    seat_names: Callable[[Rules], list[str]] | None = None
    """What the seats are called, if not "Seat 0" and so on."""
    narrate: Callable[[str, View, View], str] | None = None
    """What the mover did, such as "drew 2 cards", from an action and the views before and after."""
    explain: Callable[[str, View], str] | None = None
    """What a legal action would do, or "" if its name says it all."""
    with_cards: Callable[[str, View], str] | None = None
    """A legal action reworded to name the cards that it spends, where its name does not."""
    mid_move: Callable[[View], bool] | None = None
    """Whether a move of several actions is half made. A log waits until it is whole."""
    shorthand: Callable[[str, View], list[str]] | None = None
    """The actions that a typed phrase stands for, or none."""
    typing_tip: str = ""
    """A sentence that tells of those phrases."""
    rulebook: Path | None = None
    """The rules, as a page of Markdown."""

    @property
    def id(self) -> str:
        """The name with its version, such as `traffic-v0`."""
        return f"{self.name}-v{self.version}"

    @cached_property
    def kernels(self) -> Kernels:
        return Kernels(self)

    @cached_property
    def action_names(self) -> Names:
        return Names(f"{self.name} action", self.actions)

    @property
    def player_counts(self) -> range:
        players = next(option for option in self.options if option.name == "players")
        return range(players.low, players.high + 1)

    def rules(self, given: Mapping[str, object]) -> Rules:
        """Every option's value, checked."""
        rules = settle(self.name, self.options, given)
        self.check_rules(rules)
        return rules

    def blank(self, rules: Rules) -> States:
        """An array of one state that holds the options and nothing else."""
        states = np.zeros(1, self.state)
        for name, value in rules.items():
            if not isinstance(value, list):
                states[name] = value
        return states

    def action_number(self, action: object) -> int:
        """The number of an action that is given by name or by number."""
        if isinstance(action, str):
            number = self.action_names.find(action)
            if number is None:
                raise IllegalMove(unknown(self.action_names.kind, action, self.actions))
            return number
        number = as_integer(action)
        if number is None:
            raise TypeError(f"An action is a whole number or a name, not {shown(action)}.")
        if not 0 <= number < len(self.actions):
            raise IllegalMove(self.out_of_range(number))
        return number

    def out_of_range(self, action: int) -> str:
        last = len(self.actions) - 1
        return f"Action {shown(action)} is out of range: {self.name} has actions 0 to {last}."

    def __repr__(self) -> str:
        return f"<Game {self.id}>"
