"""Traffic by rules of thumb.

Play the card that starts the longest run, flip when the other direction suits the hand better,
leave a card on top that the next seat can't follow, and reveal flex cards unless already ahead.
"""

from typing import Any

from card_envs.core.bits import count, has, lowest, read_bits
from card_envs.core.compiler.jit import compiled
from card_envs.games.traffic import rules
from card_envs.games.traffic.observation import AT

VERSION = 1


@compiled
def score(seen: Any, action: int, noise: float) -> float:
    """How good a legal action is. `noise` is a random number below 1."""
    up = bool(seen[AT.direction])
    if action < rules.FLIP:
        return playing(seen, action - rules.PLAY, up)
    if action == rules.FLIP:
        return flipping(seen, up)
    if action == rules.DRAW or action == rules.TURN_FLOW:
        return 1.0
    if action >= rules.REVEAL:
        return revealing(seen, action)
    return 0.0


@compiled
def playing(seen: Any, rank: int, up: bool) -> float:
    """The worth of playing a rank: of the longest run from it, and the table that this leaves."""
    flex, hand = read_bits(seen, AT.flex, 4), read_bits(seen, AT.hand, 13)
    sets = has(flex, rules.SETS)
    cards, top, following = 0, rank, 1 << rank
    while following:
        top = lowest(following)
        cards += int(seen[AT.hand + top]) if sets else 1
        hand ^= 1 << top
        following = hand & rules.ranks_fitting(top, up, flex & ~(1 << rules.SKIP), True)
        if not following:
            following = hand & rules.ranks_fitting(top, up, flex, True)
    value = 100.0 * cards + 5.1 * int(seen[AT.hand + rank])
    if sets and seen[AT.played] and seen[AT.top + rank]:
        value += 100.0  # finish a set before moving on
    onward = rules.ranks_fitting(top, up, flex, False)
    back = rules.ranks_fitting(top, not up, flex, False)
    replies = onward | back
    while replies:
        reply = lowest(replies)
        value -= (10.8 if has(onward, reply) else 2.8) * next_may_hold(seen, reply)
        replies &= replies - 1
    return value + 1.4 * count(hand)


@compiled
def next_may_hold(seen: Any, rank: int) -> float:
    """A guess at how many unseen cards of a rank could be the next seat's."""
    unseen = int(seen[AT.copies]) - int(seen[AT.hand + rank]) - int(seen[AT.flow + rank])
    return unseen * (4 - int(seen[AT.ruled_out + 13 + rank])) / 4


@compiled
def best_play(seen: Any, up: bool) -> float:
    """The worth of the best play in one direction, or 0 if there is none."""
    top, flex = lowest(read_bits(seen, AT.top, 13)), read_bits(seen, AT.flex, 4)
    best, ranks = 0.0, read_bits(seen, AT.hand, 13) & rules.ranks_fitting(top, up, flex, False)
    while ranks:
        best = max(best, playing(seen, lowest(ranks), up))
        ranks &= ranks - 1
    return best


@compiled
def flipping(seen: Any, up: bool) -> float:
    """The worth of flipping the direction."""
    here, there = best_play(seen, up), best_play(seen, not up)
    if not there:
        return -1.0  # keep the flip for after the draw
    return there - 0.5 if here else 2.0


@compiled
def revealing(seen: Any, action: int) -> float:
    """The worth of a flex card, which helps the largest hands most. Sets is preferred."""
    smallest = 52
    for place in range(1, int(seen[AT.players])):
        smallest = min(smallest, int(seen[AT.hand_sizes + place]))
    behind = int(seen[AT.hand_sizes]) - smallest + 0.1
    return behind + (0.2 if action == rules.REVEAL_CHOSEN + rules.SETS else 0.0)
