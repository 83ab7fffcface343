"""What `Table` and `Tables` have in common: a game, under certain rules."""

import copy

from card_envs.engine.game import Game
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef


class Ruled:
    _ref: GameRef
    _rules: Rules

    @property
    def _game(self) -> Game:
        return self._ref.game

    @property
    def game(self) -> str:
        """The game's name."""
        return self._game.name

    @property
    def rules(self) -> Rules:
        """Every option's value."""
        return copy.deepcopy(self._rules)

    @property
    def players(self) -> int:
        return int(self._rules["players"])

    @property
    def action_names(self) -> tuple[str, ...]:
        """Every action's name, by number."""
        return self._game.actions

    @property
    def layout(self) -> dict[str, slice]:
        """The slice of an observation for each segment's name."""
        return dict(self._game.layout.slices)
