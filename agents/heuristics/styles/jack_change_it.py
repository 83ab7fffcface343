"""Styles of Jack Change It, which differ in when they spend their trick cards."""

from typing import Any

from card_envs.agents.heuristics.games.jack_change_it import score
from card_envs.core.bits import has
from card_envs.core.compiler.jit import compiled
from card_envs.games.jack_change_it import rules
from card_envs.games.jack_change_it.observation import AT


@compiled
def is_trick(seen: Any, action: int) -> bool:
    """Whether an action plays a trick card."""
    if action == rules.DRAW or action >= rules.CALL:
        return False
    tricks = rules.trick_cards(int(seen[AT.players]))
    return action == rules.PLAY_PAIR or has(tricks, action - rules.PLAY)


@compiled
def cautious(seen: Any, action: int, noise: float) -> float:
    """Keeps its trick cards for defence, for as long as it can afford to."""
    return score(seen, action, noise) - 10.0 * is_trick(seen, action)


@compiled
def greedy(seen: Any, action: int, noise: float) -> float:
    """Plays a trick card whenever it has one."""
    return score(seen, action, noise) + 10.0 * is_trick(seen, action)


STYLES = {"cautious": cautious, "greedy": greedy}
