"""Styles of Traffic, which differ in how readily they change the rules of the table."""

from typing import Any

from card_envs.agents.heuristics.games.traffic import score
from card_envs.core.compiler.jit import compiled
from card_envs.games.traffic import rules


@compiled
def cautious(seen: Any, action: int, noise: float) -> float:
    """Never reveals a flex card, and flips the direction only when it has nothing to play."""
    if action >= rules.REVEAL:
        return -1.0
    value = score(seen, action, noise)
    return min(value, 2.0) if action == rules.FLIP else value


@compiled
def greedy(seen: Any, action: int, noise: float) -> float:
    """Always reveals, and sheds the most cards that it can, whatever that leaves the next seat."""
    value = score(seen, action, noise)
    if action >= rules.REVEAL:
        return 1000.0 + value
    return 100.0 * (1 + (value + 30) // 100) if value > 2 else value


STYLES = {"cautious": cautious, "greedy": greedy}
