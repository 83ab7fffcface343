"""Whether the default learner stalls: a short run at each table size, and under each option."""

import tempfile
from collections.abc import Iterator
from typing import Any

from card_envs.engine.game import Game
from card_envs.engine.registry import find_game
from card_envs.training.evaluate import Evaluation, evaluate
from card_envs.training.train import Settings, train

_GAMES = 120


def variations(game: Game) -> Iterator[dict[str, Any]]:
    """Each table size, and at the default one each flag flipped and each number at its ends."""
    yield from ({"players": players} for players in game.player_counts)
    defaults = game.rules({})
    for option in game.options:
        default = defaults[option.name]
        if option.name not in ("players", "max_steps") and isinstance(default, int):
            ends = (False, True) if isinstance(default, bool) else (option.low, option.high)
            yield from ({option.name: value} for value in ends if value != default)


def self_play_after(game: str, steps: int) -> Iterator[Evaluation]:
    """For each variation, with a seed of its own: how a trained agent's copies play each other."""
    for seed, variation in enumerate(variations(find_game(game))):
        rules = {name: value for name, value in variation.items() if name != "players"}
        brief: dict[str, Any] = {"evaluations": 1, "evaluation_games": 1, "test_games": 1}
        players: Any = variation.get("players")
        with tempfile.TemporaryDirectory() as folder:
            train(Settings(game, players, rules, steps, seed, **brief), folder, progress=False)
            yield evaluate(game, folder, folder, _GAMES, **variation)
