"""Styles of Truckin, which differ in what they will give up for a route."""

from typing import Any

from card_envs.agents.heuristics.games.truckin import score
from card_envs.core.compiler.jit import compiled
from card_envs.games.truckin import rules
from card_envs.games.truckin.cards import SMOKEY, suit_of
from card_envs.games.truckin.observation import AT


@compiled
def cautious(seen: Any, action: int, noise: float) -> float:
    """Never swaps at the Truck Stop, and hoards Smokey cards."""
    if action == rules.PASS and seen[AT.phase + rules.TRUCK_STOP]:
        return 1000.0
    smokey = action < rules.MELD and suit_of(action - rules.DISCARD) == SMOKEY
    return score(seen, action, noise) - 6.0 * smokey


@compiled
def greedy(seen: Any, action: int, noise: float) -> float:
    """Throws Smokey cards away to draw more, and lays any meld, whatever the risk."""
    if rules.MELD <= action < rules.BUST:
        return 0.0
    smokey = action < rules.MELD and suit_of(action - rules.DISCARD) == SMOKEY
    return score(seen, action, noise) + 20.0 * smokey


STYLES = {"cautious": cautious, "greedy": greedy}
