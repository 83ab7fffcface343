"""Piles of cards: `int8` arrays that hold the size first, then the cards from the bottom up."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from card_envs.core.bits import lowest, unsigned
from card_envs.core.chance import below
from card_envs.core.compiler.jit import compiled
from card_envs.core.state import Field, State

Pile = Any


def pile_field(name: str, capacity: int) -> Field:
    """A state's field for a pile of at most `capacity` cards, itself at most 127."""
    return (name, np.int8, (capacity + 1,))


@compiled
def size(pile: Pile) -> int:
    """How many cards the pile holds."""
    return unsigned(pile[0])


@compiled
def top(pile: Pile) -> int:
    """The top card of a pile that is not empty."""
    return int(pile[size(pile)]) + 0  # compiled, `int` keeps an int8, and adding widens it


@compiled
def push(pile: Pile, card: int) -> None:
    """Put a card on top."""
    pile[0] += 1
    pile[size(pile)] = card


@compiled
def push_all(pile: Pile, cards: int) -> None:
    """Add a set of cards, the lowest first."""
    while cards:
        push(pile, lowest(cards))
        cards &= cards - 1  # drops the lowest member


@compiled
def pop(pile: Pile) -> int:
    """Take the top card of a pile that is not empty."""
    card = top(pile)
    pile[0] -= 1
    return card


@compiled
def pop_set(pile: Pile, number: int) -> int:
    """Take `number` cards from the top, as a set."""
    cards = 0
    for _ in range(number):
        cards |= 1 << pop(pile)
    return cards


@compiled
def take(pile: Pile, place: int) -> int:
    """Take the card at `place` (the bottom is 1). The top card fills the gap."""
    pile[place], pile[size(pile)] = pile[size(pile)], pile[place]
    return pop(pile)


@compiled
def pop_at_random(state: State, pile: Pile) -> int:
    """Take any card, each being equally likely."""
    return take(pile, 1 + below(state, size(pile)))


@compiled
def clear(pile: Pile) -> None:
    """Empty the pile."""
    pile[0] = 0


@compiled
def shuffle(state: State, pile: Pile) -> None:
    """Shuffle the pile with the state's generator."""
    for left in range(size(pile), 1, -1):
        place, other = unsigned(left), unsigned(1 + below(state, left))
        pile[place], pile[other] = pile[other], pile[place]


@compiled
def shuffle_anew(state: State, pile: Pile, cards: int) -> None:
    """Make the pile a set of cards, shuffled. What it held before has no bearing on the order."""
    clear(pile)
    push_all(pile, cards)
    shuffle(state, pile)


@compiled
def as_set(pile: Pile) -> int:
    """The pile's cards as a set."""
    cards = 0
    for place in range(1, size(pile) + 1):
        cards |= 1 << int(pile[place])
    return cards


def listed(pile: Pile) -> list[int]:
    """The cards, bottom first. For Python only."""
    return [int(card) for card in pile[1 : size(pile) + 1]]


def fill(pile: Pile, cards: Sequence[int]) -> None:
    """Make the pile these cards, bottom first. For Python only."""
    pile[0] = len(cards)
    pile[1 : len(cards) + 1] = cards


def fill_over(state: State, pile: Pile, underneath: Sequence[int], cards: Sequence[int]) -> None:
    """Make the pile these cards, on top of some shuffled ones. For Python only."""
    fill(pile, underneath)
    shuffle(state, pile)
    fill(pile, [*listed(pile), *cards])
