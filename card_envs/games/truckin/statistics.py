"""Truckin's statistics of play."""

from typing import Any

from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State
from card_envs.games.truckin.rules import BUST, MELD, PASS, TRUCK_SCALES, TRUCK_STOP

NAMES = ("swaps", "melds", "busts", "cards_lost_at_scales")
SWAPS, MELDS, BUSTS, CARDS_LOST_AT_SCALES = range(len(NAMES))


@compiled
def tally(state: State, action: int, counts: Any) -> None:
    counts[SWAPS] += state["phase"] == TRUCK_STOP and action < MELD and not state["swapped"]
    counts[MELDS] += MELD <= action < BUST
    counts[BUSTS] += BUST <= action < PASS
    counts[CARDS_LOST_AT_SCALES] += state["phase"] == TRUCK_SCALES
