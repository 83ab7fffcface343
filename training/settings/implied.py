"""The defaults that follow from the algorithm, and from how random players fare in the game."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from card_envs.core.driving import no_progress
from card_envs.engine.registry import find_game
from card_envs.engine.tables import Tables
from card_envs.training.settings.schedules import Floor

STEP_LIMIT = 2_000
SHORT_GAME = 16
"""Decisions within which most random games end, in a game that counts as short."""
LONG_GAME = 500
"""Decisions that most random games outlast, in a game that counts as long."""
DECISIVE = ("players", "rules", "algorithm", "init", "imitation")
_FOR_ANY_ALGORITHM = ("evaluation_games", "test_games")  # a game's other defaults are PPO's
_TABLES = 64

PPO: dict[str, Any] = {
    "tables": 2048,
    "rollout": 16,
    "batch": 2560,
    "learning_rate": 3e-3,
    "sample_share": 0.5,
    "temperature": 0.25,
    "entropy": 0.07,
    "final_entropy": Floor(0.003),
    "kl_penalty": 0.0,
    "kl_target": 0.025,
    "shaping": 0.0,
    "exploration": 0.75,
    "action_dropout": 0.0,
    "gamma": 0.98,
    "gae_lambda": 0.5,
    "evaluation_games": 4_000,
    "test_games": 20_000,
}
DMC = PPO | {
    "tables": 512,
    "rollout": 32,
    "batch": 1024,
    "learning_rate": 2e-3,
    "sample_share": 1.0,
    "temperature": 1 / 16,
}
IF_SHORT: dict[str, Any] = {
    "rollout": 8,
    "batch": 1280,
    "sample_share": 0.3,
    "entropy": 0.12,
    "final_entropy": Floor(0.02),
    "kl_penalty": 0.8,
    "kl_target": 0.0,
    "temperature": 1.0,
}
"""Where one decision weighs much, bluffing does: self-play circles, and a sharp policy is read."""
IF_LONG: dict[str, Any] = {"shaping": 0.25}
"""Where a win is far off, a beginner's first guess at what leads there may be the wrong one."""
IF_ENDLESS: dict[str, Any] = {
    "shaping": 1.0,
    "action_dropout": 0.1,
    "gae_lambda": 0.7,
    "evaluation_games": 400,
    "test_games": 4_000,
}
"""Where a beginner hardly ever sees a win, it needs another reward, and its games take long."""
IF_WARM: dict[str, Any] = {
    "shaping": 0.0,
    "exploration": 0.0,
    "action_dropout": 0.0,
    "gamma": 0.997,
}
"""What helps a beginner would undo what a start or a teacher has brought."""
_EXCEPTIONS = {
    "in a short game": IF_SHORT,
    "in a long game": IF_LONG,
    "if random play seldom ends": IF_ENDLESS,
    "after a start or a teacher": IF_WARM,
    "for dmc": DMC,
}


def exceptions_to(name: str) -> dict[str, Any]:
    """A setting's other defaults, each under the words for when it holds."""
    return {
        when: own[name]
        for when, own in _EXCEPTIONS.items()
        if own.get(name) not in (None, PPO.get(name))
    }


def implied_for(game: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that go with the settings in `DECISIVE`, at the run's largest table."""
    table = {"players": max(settings["players"])} if settings["players"] else {}
    own = _by_game(find_game(game).id, {**settings["rules"], **table})
    if settings["algorithm"] == "dmc":
        return DMC | {name: own[name] for name in _FOR_ANY_ALGORITHM if name in own}
    warm = IF_WARM if settings["init"] or settings["imitation"] else {}
    return PPO | own | warm


def is_short(game: str, rules: Mapping[str, Any]) -> bool:
    """Whether most random games end within a few decisions."""
    return _by_game(game, rules) is IF_SHORT


def _by_game(game: str, rules: Mapping[str, Any]) -> dict[str, Any]:
    unlimited = {name: value for name, value in rules.items() if name != "max_steps"}
    return _by_random_play(game, json.dumps(unlimited))


@cache
def _by_random_play(game: str, rules: str) -> dict[str, Any]:
    tables = Tables(game, _TABLES, seed=0, autoreset=False, **json.loads(rules))
    decisions = 0
    while np.count_nonzero(tables.terminated) <= _TABLES / 2 and decisions <= STEP_LIMIT:
        tables.step(tables.random_actions(), ~(tables.terminated | tables.truncated))
        decisions += 1
    if decisions <= SHORT_GAME:
        return IF_SHORT
    if decisions <= LONG_GAME or tables.definition.progress is no_progress:
        return {}
    return IF_LONG if decisions <= STEP_LIMIT else IF_ENDLESS
