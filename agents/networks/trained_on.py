"""The rules that a network has seen, and a word when it is used under others."""

import logging
from functools import cache
from typing import Any

from card_envs.engine.game import Game
from card_envs.engine.options import Rules


def option_ranges(game: Game, recipe: dict[str, Any]) -> dict[str, Any]:
    """Each option's lowest and highest value in a recipe. One that can't be read tells nothing."""
    try:
        variants = [
            game.rules({**recipe["rules"], **rules, "players": players})
            for rules in recipe.get("rule_sets") or [{}]
            for players in recipe["players"]
        ]
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}
    return {
        name: [min(each[name] for each in variants), max(each[name] for each in variants)]
        for name, value in (variants[0] if variants else {}).items()
        if name != "max_steps" and not isinstance(value, list)
    }


def note_new_rules(agent: str, ranges: dict[str, Any], rules: Rules) -> None:
    for name, (low, high) in ranges.items():
        if isinstance(rules.get(name), int) and not low <= rules[name] <= high:
            _say_once(agent, f"{name}={str(rules[name]).lower()}")


@cache
def _say_once(agent: str, option: str) -> None:
    """Logged, since a program that makes errors of warnings must go on working."""
    message = "The network %r was never trained with %s, and may play poorly."
    logging.getLogger("card_envs.agents").warning(message, agent, option)
