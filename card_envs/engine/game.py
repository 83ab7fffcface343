"""What the engine needs to know about a game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.core.driving import no_misplays, no_progress
from card_envs.core.layout import Layout
from card_envs.core.state import State
from card_envs.core.symmetry import Symmetry
from card_envs.drawing.pictures import Presentation
from card_envs.engine.checks import IllegalMove, as_integer, shown, unknown
from card_envs.engine.kernels import Kernels, Parts
from card_envs.engine.names import Names
from card_envs.engine.options import Option, Rules, settle, variations
from card_envs.engine.position import PositionReader
from card_envs.text.narration import rules_page
from card_envs.text.plain import render_text
from card_envs.text.words import View

States = NDArray[np.void]


def _any_rules(rules: Rules) -> None:
    pass


def _all_public(action: str) -> str:
    return action


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Game(Presentation):
    """One version of one game. The guide "Add a game" walks through each field.

    The optional fields for words and pictures are those of `Words` and `Presentation`.
    """

    name: str
    """The game's name, such as `traffic`."""
    version: int
    """A number that rises with any change to the deals, rules, actions or observation."""
    title: str
    """The name as people write it."""
    summary: str
    """The game in one sentence."""
    options: tuple[Option, ...]
    """The options, among them `players_option`, `RANDOM_START` and `STEP_LIMIT`."""
    actions: tuple[str, ...]
    """The actions' names, in the order of their numbers."""
    state: np.dtype[np.void]
    """The record type of a state, from `state_type`."""
    layout: Layout
    """The segments of the observation."""

    # Required, and compiled.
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

    # Required, in plain Python.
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

    # Optional, and compiled.
    progress: Callable[[State, int], float] = no_progress
    """How well a seat stands: its chance to win is roughly proportional to e to this power."""
    resample_from: Callable[[State, int, int], None] | None = None
    """As `resample`, for the hands from so many places to the seat's left on. It may use memory."""
    round_points: str = ""
    """In a match of rounds: the state's field with each seat's points, which grow as one ends."""
    is_misplay: Callable[[State, int], bool] = no_misplays
    """Whether `apply` takes an action although the mask does not show it."""
    cards_add_up: Callable[[State], bool] | None = None
    """Whether every card is in exactly one place. `card-envs soak` asks after each decision."""
    tally: Callable[[State, int, NDArray[np.int64]], None] | None = None
    """Before an action is applied, add what it counts for to the mover's `statistics`."""

    # Optional, in plain Python.
    check_rules: Callable[[Rules], None] = _any_rules
    """Raise `ValueError` for options that don't go together."""
    public_action: Callable[[str], str] = _all_public
    """An action's name as the other seats get to see it."""
    symmetry: Callable[[], Symmetry] | None = None
    """The relabellings under which the game is the same, which networks use to learn faster."""
    cards: tuple[str, ...] = ()
    """The card that each bit stands for in the state's field `hands`, for arrays of hands."""
    statistics: tuple[str, ...] = ()
    """The names of what `tally` counts."""
    heuristic: str = ""
    """The name of the module that has the compiled `score` and the `VERSION` of its heuristic."""

    @property
    def id(self) -> str:
        """The name with its version, such as `traffic-v0`."""
        return f"{self.name}-v{self.version}"

    @cached_property
    def kernels(self) -> Kernels:
        """The game's compiled entry points."""
        return Kernels(Parts(*(getattr(self, name) for name in Parts._fields)))

    @cached_property
    def action_names(self) -> Names:
        """Finds an action's number from its name."""
        return Names(f"{self.name} action", self.actions)

    @cached_property
    def event_names(self) -> tuple[str, ...]:
        """The actions, and after them those that other seats see in part only."""
        return tuple(dict.fromkeys([*self.actions, *map(self.public_action, self.actions)]))

    @cached_property
    def public_events(self) -> tuple[int, ...]:
        """For each action, the place in `event_names` of what the other seats see."""
        places = {name: place for place, name in enumerate(self.event_names)}
        return tuple(places[self.public_action(action)] for action in self.actions)

    @property
    def player_counts(self) -> range:
        """The numbers of players that the game allows."""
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
        """The message for a number that is no action."""
        last = len(self.actions) - 1
        return f"Action {shown(action)} is out of range: {self.name} has actions 0 to {last}."

    def action_as_seen(self, action: int, before: View) -> str:
        """An action's name as the seat with this view gets to see it."""
        name = self.actions[action]
        return name if before["seat"] == before["observer"] else self.public_action(name)

    def text(self, view: View, hands: list[list[str]] | None = None) -> str:
        """A view as text, with every seat's cards if `hands` has them."""
        return render_text(self.title, view, self.describe(view), hands)

    def rules_page(self, rules: Rules) -> str:
        """The rulebook, with the options that differ from their defaults."""
        return rules_page(self.title, self.summary, self.rulebook, variations(self.options, rules))

    def __repr__(self) -> str:
        return f"<Game {self.id}>"
