"""Cards and piles as lists of names."""

from collections import Counter

RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
SUITS = ["C", "D", "H", "S"]
FRENCH = [rank + suit for suit in SUITS for rank in RANKS]


def rank(card):
    return card[:-1]


def suit(card):
    return card[-1]


def without(cards, some):
    assert not Counter(some) - Counter(cards), f"{some} are not all among {cards}"
    return list((Counter(cards) - Counter(some)).elements())


def shuffled(cards, left):
    """The order that a shuffle gave these cards, seeing that `left` remained after the draws."""
    return left + without(cards, left)


def one_that_left(hand, later_hand):
    """Of several cards that an action could mean, the one that went."""
    (card,) = without(hand, later_hand)
    return card


def left_of(position, seat, places=1):
    return (seat + places) % len(position["hands"])


def in_hands(position):
    return [card for hand in position["hands"] for card in hand]
