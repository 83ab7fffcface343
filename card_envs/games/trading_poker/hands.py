"""Trading Poker's hands, and how near they are to a straight flush.

With two decks a hand can hold a card twice, so a hand is two sets: the cards that it holds, and
those of which it holds a second copy.
"""

from typing import Any

import numpy as np

from card_envs.core import piles
from card_envs.core.bits import count, has
from card_envs.core.cards import ranks_in_suit, whole_suit
from card_envs.core.compiler.jit import compiled

Hand = Any
HELD, SPARE = range(2)
ONE_AWAY, MADE = 4, 5

RUNS = np.array([sum(1 << (low + step) % 13 for step in range(5)) for low in range(10)])
"""The ranks of each straight, from A-2-3-4-5 up to the royal, where `% 13` wraps to the ace."""
ROYAL = len(RUNS) - 1

# A set of ranks is a number below 2**13, so it can index a table that has the answer for each.
_HELD_OF_RUN = sum((np.arange(2**13)[:, None] & RUNS) >> rank & 1 for rank in range(13))
BEST_RUN = np.max(_HELD_OF_RUN, axis=1).astype(np.int8)
"""For a set of ranks: the most cards that it has of any one straight."""

_WITH_ONE_MORE = BEST_RUN[np.arange(2**13)[:, None] | 1 << np.arange(13)]
OUTS = np.sum(BEST_RUN[:, None] < _WITH_ONE_MORE, axis=1).astype(np.int8)
"""For a set of ranks: how many other ranks would lengthen its best run."""


@compiled
def best_run_in_suit(cards: int, suit: int) -> int:
    return int(BEST_RUN[ranks_in_suit(cards, suit)]) + 0  # adding widens the int8


@compiled
def best_run(cards: int) -> int:
    """The most cards that a set has of any one straight flush."""
    best = 0
    for suit in range(4):
        best = max(best, best_run_in_suit(cards, suit))
    return best


@compiled
def highest_flush(cards: int) -> int:
    """The highest of `RUNS` that a set completes in one suit, or -1."""
    if best_run(cards) == MADE:
        for run in range(ROYAL, -1, -1):
            for suit in range(4):
                if ranks_in_suit(cards, suit) & RUNS[run] == RUNS[run]:
                    return run
    return -1


@compiled
def size(hand: Hand) -> int:
    return count(hand[HELD]) + count(hand[SPARE])


@compiled
def suit_size(hand: Hand, suit: int) -> int:
    return count(hand[HELD] & whole_suit(suit)) + count(hand[SPARE] & whole_suit(suit))


@compiled
def add(hand: Hand, card: int) -> None:
    hand[SPARE] |= hand[HELD] & 1 << card  # a card that is held already becomes the second copy
    hand[HELD] |= 1 << card


@compiled
def remove(hand: Hand, card: int) -> None:
    hand[SPARE if has(hand[SPARE], card) else HELD] ^= 1 << card  # the second copy goes first


@compiled
def clear(hand: Hand) -> None:
    hand[HELD] = hand[SPARE] = 0


@compiled
def copy(source: Hand, target: Hand) -> None:
    target[HELD], target[SPARE] = source[HELD], source[SPARE]


@compiled
def move_all(source: Hand, target: Hand) -> None:
    # A card that both hold becomes a second copy. Two decks have no third.
    target[SPARE] |= source[SPARE] | (source[HELD] & target[HELD])
    target[HELD] |= source[HELD]
    clear(source)


@compiled
def move_to_pile(hand: Hand, pile: piles.Pile) -> None:
    piles.push_all(pile, hand[HELD])
    piles.push_all(pile, hand[SPARE])
    clear(hand)
