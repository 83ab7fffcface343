"""Counting Truckin's cards, for the soak test."""

from card_envs.core import piles
from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State
from card_envs.engine.invariants import is_deck
from card_envs.games.truckin.cards import DECK


@compiled
def cards_add_up(state: State) -> bool:
    for seat in range(state["players"]):
        if state["known"][seat] & ~state["hands"][seat]:
            return False
    return bool(
        is_deck(DECK ^ state["meld"], state["hands"], state["stock"], state["discards"])
        and state["discarded"] == piles.as_set(state["discards"])
    )
