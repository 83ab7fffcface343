"""Traffic's statistics of play."""

from typing import Any

from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State, is_legal
from card_envs.games.traffic.rules import DRAW, FLIP, REVEAL

NAMES = ("cards_played", "flips", "draws", "flex_revealed")
CARDS_PLAYED, FLIPS, DRAWS, FLEX_REVEALED = range(len(NAMES))


@compiled
def tally(state: State, action: int, counts: Any) -> None:
    counts[CARDS_PLAYED] += action < FLIP and is_legal(state, action)
    counts[FLIPS] += action == FLIP
    counts[DRAWS] += action == DRAW
    counts[FLEX_REVEALED] += action >= REVEAL
