"""The options that a network was trained under, and a warning when it plays under others."""

import logging
from functools import cache
from typing import Any

from card_envs.engine.game import Game
from card_envs.engine.options import Rules


def option_ranges(game: Game, recipe: dict[str, Any]) -> dict[str, Any]:
    """Each option's lowest and highest value in a recipe, or nothing if that can't be read."""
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


def warn_of_unseen_rules(agent: str, ranges: dict[str, Any], rules: Rules) -> None:
    """Warn of each option whose value lies outside the `ranges` of the agent's training."""
    for name, (low, high) in ranges.items():
        if isinstance(rules.get(name), int) and not low <= rules[name] <= high:
            _warn_once(agent, f"{name}={str(rules[name]).lower()}")


@cache
def _warn_once(agent: str, option: str) -> None:
    """Log the warning, since a program that makes errors of `warnings` must go on working."""
    message = "The network %r was never trained with %s, and may play poorly."
    logging.getLogger("card_envs.agents").warning(message, agent, option)
