"""Truckin by rules of thumb.

Keep the hand with the most ways to complete a meld, stop to swap when three fresh cards beat the
worst three of a suit, meld the numbers that Smokey is least likely to hold, and always bust.
"""

from typing import Any

from card_envs.core.bits import count, has, lowest, read_bits
from card_envs.core.compiler.jit import compiled
from card_envs.games.truckin import rules
from card_envs.games.truckin.cards import (
    MELDS,
    SMOKEY,
    kinds_in,
    melds_in,
    number_of,
    numbers_in,
    suit_of,
    whole_suit,
)
from card_envs.games.truckin.observation import AT
from card_envs.games.truckin.outs import outs_of

VERSION = 1


@compiled
def score(seen: Any, action: int, noise: float) -> float:
    """How good a legal action is. `noise` is a random number below 1."""
    hand = read_bits(seen, AT.hand, 24) | read_bits(seen, AT.hand, 24, 2) << 24
    if action == rules.PASS:
        return worth(hand) if seen[AT.phase + rules.TRUCK_STOP] else -1000.0
    if action >= rules.BUST:
        return busting(seen, hand, action - rules.BUST)
    if action >= rules.MELD:
        return melding(seen, hand, action - rules.MELD)
    kind = action - rules.DISCARD
    if seen[AT.phase + rules.TRUCK_SCALES]:
        return worth(without(hand, kind))
    return swapping(seen, without(hand, kind), suit_of(kind))


@compiled
def without(hand: int, kind: int) -> int:
    """The hand less one card of a kind."""
    return hand ^ 1 << (kind + 24 if has(hand, kind + 24) else kind)


@compiled
def worth(hand: int) -> float:
    """The worth of a hand: its outs, its Smokey cards, its size, and a meld if it has one."""
    kinds = kinds_in(hand)
    value = 1.2 * count(outs_of(kinds)) + 1.6 * count(numbers_in(kinds, SMOKEY))
    value += 1.3 * count(hand & ~whole_suit(SMOKEY))
    return value + (21.6 if melds_in(kinds) else 0.0)


@compiled
def swapping(seen: Any, hand: int, suit: int) -> float:
    """The worth of finishing the Truck Stop with the cards that I miss least."""
    for _ in range(rules.SWAP - 1 - int(seen[AT.swapped + suit])):
        best, kinds = 0, kinds_in(hand & whole_suit(suit))
        best_worth = -1.0
        while kinds:
            rest = without(hand, lowest(kinds))
            if worth(rest) > best_worth:
                best, best_worth = rest, worth(rest)
            kinds &= kinds - 1
        hand = best
    return worth(hand) + 18.3


@compiled
def melding(seen: Any, hand: int, meld: int) -> float:
    """The worth of the hand after a meld, less the risk of a bust."""
    numbers = 0
    for suit in range(3):
        hand = without(hand, MELDS[meld, suit])
        numbers |= 1 << number_of(MELDS[meld, suit])
    risk = 0.0
    for number in range(6):
        if has(numbers, number):
            smokey = 6 * SMOKEY + number
            unseen = 2 - int(seen[AT.hand + smokey]) - int(seen[AT.discards + smokey])
            risk += unseen * (2.2 if seen[AT.spared + 6 + number] else 3.1)
    return worth(hand) - risk


@compiled
def busting(seen: Any, hand: int, suit: int) -> float:
    """The worth of a bust: high if it sends back two cards that are hard to meld again."""
    meld = read_bits(seen, AT.meld, 24)
    target = lowest(meld & whole_suit(suit))
    return worth(without(hand, rules.smokey_for(target))) - 1.0 * count(outs_of(meld ^ 1 << target))
