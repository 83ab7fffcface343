"""A hand's outs: the kinds of card that make a meld with two of its own."""

import numpy as np

from card_envs.core.compiler.jit import compiled
from card_envs.games.truckin.cards import CITY, HAULIN, MELDS_WITH, RIG, numbers_in

# The numbers held in a suit are a set below 64. For each pair of sets: the melds that both reach.
_SHARED = MELDS_WITH[RIG, :, None] & MELDS_WITH[CITY]
_THIRD = np.sum(
    [((_SHARED & MELDS_WITH[HAULIN, 1 << number]) != 0) << number for number in range(6)], axis=0
).astype(np.int8)
"""For the numbers held in any two suits: the numbers of the third that complete a meld."""

_LESS_ONE = np.arange(64)[:, None] & ~(1 << np.arange(6))
_LOST = np.bitwise_count(_THIRD[:, :, None] ^ _THIRD[_LESS_ONE].swapaxes(1, 2)).copy(order="C")
"""For the same, and a number of the first suit: how many of those would go with that number."""


@compiled
def outs_of(kinds: int) -> int:
    rigs, cities, hauls = numbers_in(kinds, RIG), numbers_in(kinds, CITY), numbers_in(kinds, HAULIN)
    # Each suit has six bits of the result. One table serves all three, as melds treat them alike.
    return (
        int(_THIRD[cities, hauls]) << 6 * RIG
        | int(_THIRD[rigs, hauls]) << 6 * CITY
        | int(_THIRD[rigs, cities]) << 6 * HAULIN
    )


@compiled
def outs_lost(kinds: int, suit: int, number: int) -> int:
    """How many outs would go with that kind of card. They lie in the two other suits."""
    own = numbers_in(kinds, suit)
    second, third = numbers_in(kinds, (suit + 1) % 3), numbers_in(kinds, (suit + 2) % 3)
    return int(_LOST[own, second, number] + _LOST[own, third, number])
