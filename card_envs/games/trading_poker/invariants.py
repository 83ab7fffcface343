"""Counting Trading Poker's cards, for the soak test."""

from card_envs.core import piles
from card_envs.core.bits import count
from card_envs.core.cards import DECK
from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State
from card_envs.games.trading_poker.hands import HELD, SPARE
from card_envs.games.trading_poker.rules import decks


@compiled
def cards_add_up(state: State) -> bool:
    """Whether every card is met once for each deck, and there are no more than that in all."""
    once, twice, total = 0, 0, piles.size(state["pile"])
    for place in range(1, total + 1):
        card = 1 << int(state["pile"][place])
        once, twice = once | card, twice | once & card
    for place in range(-2, state["players"]):
        hand = state["aside"][place + 2] if place < 0 else state["hands"][place]
        held, spare = int(hand[HELD]), int(hand[SPARE])
        if spare & ~held:
            return False
        once, twice = once | held, twice | once & held | spare
        total += count(held) + count(spare)
    return (once if decks(state) == 1 else twice) == DECK and total == 52 * decks(state)
