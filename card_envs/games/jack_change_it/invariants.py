"""Counting Jack Change It's cards, for the soak test."""

from card_envs.core import piles
from card_envs.core.cards import DECK
from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State
from card_envs.engine.invariants import is_deck


@compiled
def cards_add_up(state: State) -> bool:
    return bool(state["discarded"] == piles.as_set(state["discards"])) and is_deck(
        DECK, state["hands"], state["stock"], state["discards"]
    )
