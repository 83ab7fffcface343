"""Counting cards, for games in which no two are alike."""

from typing import Any

from card_envs.core import piles
from card_envs.core.bits import count
from card_envs.core.compiler.jit import compiled


@compiled
def is_deck(deck: int, hands: Any, stock: piles.Pile, played: piles.Pile) -> bool:
    """Whether some sets and two piles hold each card of the deck once, and no other."""
    cards = piles.as_set(stock) | piles.as_set(played)
    total = piles.size(stock) + piles.size(played)
    for place in range(len(hands)):
        cards |= int(hands[place])
        total += count(hands[place])
    return cards == deck and total == count(deck)
