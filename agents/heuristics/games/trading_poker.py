"""Trading Poker by rules of thumb.

Build on the best run in hand. Wash a poor hand, ask the likeliest seat for the run's suit, and turn
to the pile when nobody will trade. Part only with spare cards, counter an offer that brings
nothing, and seldom feed a seat that is one away.
"""

from typing import Any

from card_envs.core.bits import count, has, read_bits
from card_envs.core.cards import rank_of, suit_of
from card_envs.core.compiler.jit import compiled
from card_envs.games.trading_poker import rules
from card_envs.games.trading_poker.hands import RUNS
from card_envs.games.trading_poker.observation import AT

VERSION = 1
NEVER = -1000.0
GIVES, GETS = AT.terms, AT.terms + 4


@compiled
def score(seen: Any, action: int, noise: float) -> float:
    """How good a legal action is. `noise` is a random number below 1."""
    if action < rules.DONE:
        return giving(seen, action - rules.GIVE)
    if action == rules.DONE:
        return -0.8  # stop at the first card that is worth keeping
    if action == rules.PASS:
        return NEVER
    if action == rules.WASH:
        return 1000.0 if seen[AT.best_runs + my_suit(seen)] < 3 else NEVER
    if action == rules.PILE:
        return drawing(seen) + 6.5 * noise  # some chance, or talks could go round in circles
    if action < rules.WANT:
        return asking(seen, 1 + action - rules.ASK)
    if action <= rules.PROPOSE:
        return bargaining(seen, action)
    if action == rules.ACCEPT:
        return accepting(seen, noise)
    if action == rules.COUNTER:
        return 0.01 if asking(seen, other_side(seen)) > -1 else NEVER
    return 0.0


@compiled
def my_suit(seen: Any) -> int:
    """The suit of my best run, with ties going to the longer suit."""
    best, most = 0, -1
    for suit in range(4):
        strength = 32 * int(seen[AT.best_runs + suit]) + int(seen[AT.hand_suits + suit])
        if strength > most:
            best, most = suit, strength
    return best


@compiled
def other_side(seen: Any) -> int:
    """How many places to my left the other side of the talk sits."""
    for place in range(1, rules.SEATS):
        if seen[AT.turn + place] or seen[AT.partner + place]:
            return place
    return 0


@compiled
def spare(seen: Any, suit: int) -> int:
    """How many cards of a suit I can part with."""
    kept = int(seen[AT.best_runs + suit]) if suit == my_suit(seen) else 0
    return int(seen[AT.hand_suits + suit]) - kept


@compiled
def giving(seen: Any, card: int) -> float:
    """The cost of giving a card up: it counts for each straight flush, the fuller the more."""
    if seen[AT.hand + card] > 1:
        return 0.0
    suit, value = suit_of(card), 0.0
    held = read_bits(seen, AT.hand + 13 * suit, 13)
    for run in RUNS:
        if has(run, rank_of(card)):
            value += 8.0 ** (count(held & run) - int(seen[AT.best_runs + my_suit(seen)]))
    return -value * (1.0 if suit == my_suit(seen) else 0.1)


@compiled
def drawing(seen: Any) -> float:
    """The worth of the pile. It costs a card, or with five left it can cost the run."""
    size, near = int(seen[AT.hand_sizes]), int(seen[AT.one_away])
    if size == rules.SMALLEST_HAND:
        return -3.6 if near else 2.3
    return -2.1 + 0.7 * min(size - 6, 4) + 0.3 * near


@compiled
def asking(seen: Any, place: int) -> float:
    """How likely a seat is to part with cards of my suit."""
    at = 4 * place + my_suit(seen)
    value = 0.4 * int(seen[AT.hand_sizes + place]) - 0.6 * min(int(seen[AT.refused + at]), 3)
    value -= 0.1 * min(int(seen[AT.wanted + at]), 2)
    return value - 2.0 * int(seen[AT.one_away + place])


@compiled
def bargaining(seen: Any, action: int) -> float:
    """The worth of a term: ask for my suit, and pay in theirs unless they are one away."""
    place, gives, gets = other_side(seen), total(seen, GIVES), total(seen, GETS)
    theirs, suit = int(seen[AT.hand_sizes + place]), (action - rules.WANT) % 4
    if action == rules.PROPOSE:
        return 0.0
    if action < rules.OFFER:
        wanted = 2 if theirs >= 9 and not seen[AT.refused + 4 * place + suit] else 1
        return 100.0 if suit == my_suit(seen) and gets < wanted else -1.0
    left = spare(seen, suit) - int(seen[GIVES + suit])
    liked = min(int(seen[AT.wanted + 4 * place + suit]), 1)
    appeal = (-5.0 if seen[AT.one_away + place] else 5.0) * liked - 5.0 * (suit == my_suit(seen))
    enough = gives > 0 and (gives >= gets or theirs + gives - gets >= 10)
    return (-100.0 if enough else 11.0) + (20.0 if left > 0 else 0.0) + appeal + 0.1 * left


@compiled
def accepting(seen: Any, noise: float) -> float:
    """The worth of accepting the offer on the table."""
    place, mine = other_side(seen), my_suit(seen)
    value = -0.7 + 1.5 * int(seen[GETS + mine]) - 0.7 * int(seen[GIVES + mine])
    value += 1.4 * (total(seen, GETS) - total(seen, GIVES))
    if seen[GIVES + mine] > spare(seen, mine):
        return NEVER
    if seen[AT.one_away + place] and noise > 0.25:
        value -= 3.0 * total(seen, GIVES)
    return value


@compiled
def total(seen: Any, at: int) -> int:
    """The sum over the four suits of a segment."""
    return int(seen[at]) + int(seen[at + 1]) + int(seen[at + 2]) + int(seen[at + 3])
