"""Counting Traffic's cards, for the soak test."""

from card_envs.core import piles
from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State
from card_envs.engine.invariants import is_deck
from card_envs.games.traffic.rules import DIRECTION_CARDS, deck


@compiled
def cards_add_up(state: State) -> bool:
    return bool(
        is_deck(deck(state), state["hands"], state["stock"], state["flow"])
        and is_deck(DIRECTION_CARDS, (0,), state["directions"], state["direction_pile"])
        and state["flowed"] == piles.as_set(state["flow"])
        and state["face_down"] == piles.as_set(state["directions"])
    )
