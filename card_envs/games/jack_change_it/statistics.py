"""Jack Change It's statistics of play."""

from typing import Any

from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State
from card_envs.games.jack_change_it.rules import CALL, DRAW, PLAY_PAIR

NAMES = ("cards_played", "suits_called", "draws", "penalties_taken")
CARDS_PLAYED, SUITS_CALLED, DRAWS, PENALTIES_TAKEN = range(len(NAMES))


@compiled
def tally(state: State, action: int, counts: Any) -> None:
    if action == DRAW:
        counts[PENALTIES_TAKEN if state["penalty"] else DRAWS] += 1
    elif action >= CALL:
        counts[SUITS_CALLED] += 1
    else:
        counts[CARDS_PLAYED] += 2 if action == PLAY_PAIR else 1
