"""Reinforcement-learning environments for four card games."""

from card_envs.engine.checks import IllegalMove
from card_envs.engine.table import Table
from card_envs.engine.tables import Tables
from card_envs.factories import (
    env,
    gym_env,
    openspiel_game,
    register_game,
    register_installed_games,
    text_env,
    vec_env,
)

__all__ = [
    "GAMES",
    "IllegalMove",
    "Table",
    "Tables",
    "env",
    "gym_env",
    "openspiel_game",
    "register_game",
    "text_env",
    "vec_env",
]
__version__ = "0.1.0"

GAMES = ("jack_change_it", "traffic", "truckin", "trading_poker")
"""The names of the four games that come with the package."""

for _name in GAMES:
    register_game(f"{_name}-v0", f"card_envs.games.{_name}:GAME")
register_installed_games()
