"""What `Table` and `Tables` have in common: a game, under certain rules."""

import copy

from card_envs.engine.game import Game
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef


class TableBase:
    """A game and its rules. Members that the reference leaves out check no arguments."""

    ref: GameRef
    checked_rules: Rules
    """`rules` without the copy."""

    @property
    def definition(self) -> Game:
        return self.ref.game

    @property
    def game(self) -> str:
        """The game's name."""
        return self.definition.name

    @property
    def rules(self) -> Rules:
        """Every option's value."""
        return copy.deepcopy(self.checked_rules)

    @property
    def players(self) -> int:
        """The number of seats."""
        return int(self.checked_rules["players"])

    @property
    def action_names(self) -> tuple[str, ...]:
        """Every action's name, by number."""
        return self.definition.actions

    @property
    def layout(self) -> dict[str, slice]:
        """The slice of an observation for each segment's name."""
        return dict(self.definition.layout.slices)

    @property
    def event_names(self) -> tuple[str, ...]:
        """The name of each action in `events`: `action_names`, then those seen in part only."""
        return self.definition.event_names

    @property
    def card_names(self) -> tuple[str, ...]:
        """The name of each card in arrays of hands."""
        return self.definition.cards
