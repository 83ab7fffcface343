"""Styles of Trading Poker, which differ in the trades that they will make."""

from typing import Any

from card_envs.agents.heuristics.games.trading_poker import NEVER, other_side, score
from card_envs.core.compiler.jit import compiled
from card_envs.games.trading_poker import rules
from card_envs.games.trading_poker.observation import AT


@compiled
def cautious(seen: Any, action: int, noise: float) -> float:
    """Accepts only clear gains, and nothing from a seat that is one away."""
    if action != rules.ACCEPT:
        return score(seen, action, noise)
    return NEVER if seen[AT.one_away + other_side(seen)] else score(seen, action, noise) - 0.5


@compiled
def greedy(seen: Any, action: int, noise: float) -> float:
    """Accepts any offer that leaves its run whole, whoever that helps."""
    value = score(seen, action, noise)
    return 1000.0 if action == rules.ACCEPT and value > NEVER else value


@compiled
def loner(seen: Any, action: int, noise: float) -> float:
    """Never trades with another seat, only with the pile."""
    talks = rules.ASK <= action < rules.WANT or action == rules.ACCEPT or action == rules.COUNTER
    return 2 * NEVER if talks else score(seen, action, noise)


STYLES = {"cautious": cautious, "greedy": greedy, "loner": loner}
