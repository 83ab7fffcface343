"""Truckin's deck: four suits, numbers 1 to 6, and two cards of each.

The rules see only a card's *kind*, `6 * suit + number - 1`. Its copy `a` is the card with that
number, and its copy `b` is 24 higher.
"""

from itertools import permutations

import numpy as np

from card_envs.core.bits import first
from card_envs.core.compiler.jit import compiled

SUITS = ("R", "C", "H", "S")
SUIT_WORDS = ("rig", "city", "haulin", "smokey")
RIG, CITY, HAULIN, SMOKEY = range(4)
KINDS = tuple(f"{suit}{number}" for suit in SUITS for number in range(1, 7))
CARDS = tuple(kind + copy for copy in "ab" for kind in KINDS)
DECK = first(48)

_NUMBERS = [(n, n, n) for n in range(6)] + [(n, n + 1, n + 2) for n in range(4)]
_ORDERS = sorted({order for ns in [*_NUMBERS, (0, 2, 4), (1, 3, 5)] for order in permutations(ns)})
MELDS = np.array(_ORDERS) + 6 * np.arange(3)
"""The kinds of the rig, the city and the haulin card of each of the 42 melds."""

MELDS_WITH = np.array(
    [
        [
            sum(1 << meld for meld, order in enumerate(_ORDERS) if numbers >> order[suit] & 1)
            for numbers in range(64)
        ]
        for suit in (RIG, CITY, HAULIN)
    ]
)
"""For a suit and a set of its numbers: the set of melds that use one of them."""


@compiled
def kind_of(card: int) -> int:
    return card % 24


@compiled
def suit_of(card: int) -> int:
    return kind_of(card) // 6


@compiled
def number_of(card: int) -> int:
    """A card's number, less one."""
    return card % 6


@compiled
def kinds_in(cards: int) -> int:
    return (cards | cards >> 24) & first(24)


@compiled
def both_copies(kinds: int) -> int:
    return kinds | kinds << 24


@compiled
def whole_suit(suit: int) -> int:
    return both_copies(first(6) << 6 * suit)


@compiled
def numbers_in(kinds: int, suit: int) -> int:
    return (kinds >> 6 * suit) & first(6)


@compiled
def melds_in(kinds: int) -> int:
    """The set of melds that can be made from these kinds."""
    rigs = MELDS_WITH[RIG, numbers_in(kinds, RIG)]
    cities = MELDS_WITH[CITY, numbers_in(kinds, CITY)]
    return int(rigs & cities & MELDS_WITH[HAULIN, numbers_in(kinds, HAULIN)])
