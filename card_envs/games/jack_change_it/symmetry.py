"""Clubs, diamonds and spades are alike. Hearts have cards of their own."""

from itertools import permutations

from card_envs.core.cards import CLUBS, DIAMONDS, HEARTS, SPADES
from card_envs.core.symmetry import Symmetry, french_suits


def symmetry() -> Symmetry:
    """The suit in force comes first, then the suit of which I hold more."""
    orders = [(a, b, HEARTS, c) for a, b, c in permutations((CLUBS, DIAMONDS, SPADES))]
    prefer = {"suit": (100, 0, 0, 0), "hand_suits": (2, 1, 0, 0)}
    return Symmetry([french_suits(order) for order in orders], prefer)
