"""Jack Change It by rules of thumb.

Stay in a long suit and out of the next seat's, keep a plain card to go out on, hold back the cards
that defend or change suit while the hand is large, and attack a seat that is close to winning.
"""

from typing import Any

from card_envs.core.bits import count, has, read_bits
from card_envs.core.cards import (
    EIGHT,
    JACK,
    QUEEN,
    TWO,
    rank_of,
    suit_of,
    whole_rank,
    whole_suit,
)
from card_envs.core.compiler.jit import compiled
from card_envs.games.jack_change_it import rules
from card_envs.games.jack_change_it.observation import AT

VERSION = 1


@compiled
def score(seen: Any, action: int, noise: float) -> float:
    """How good a legal action is. `noise` is a random number below 1."""
    if action == rules.DRAW:
        return -1000.0  # play whenever possible, and answer every penalty
    hand = read_bits(seen, AT.hand, 52)
    if action >= rules.CALL:
        return leaving_suit(seen, hand, action - rules.CALL)
    if action == rules.PLAY_PAIR:
        return -0.6 + playing(seen, hand ^ 1 << rules.TWO_OF_HEARTS, rules.ACE_OF_HEARTS)
    return playing(seen, hand, action - rules.PLAY)


@compiled
def leaving_suit(seen: Any, hand: int, suit: int) -> float:
    """The worth of leaving a suit in force: high if I hold it and the next seat may not."""
    next_size = max(int(seen[AT.hand_sizes + 1]), 1)
    lacking = int(seen[AT.not_in_suit + 4 + suit]) / next_size
    gone = count((hand | read_bits(seen, AT.discards, 52)) & whole_suit(suit))
    return 1.4 * count(hand & whole_suit(suit)) + lacking + 0.4 * gone


@compiled
def playing(seen: Any, hand: int, card: int) -> float:
    """The worth of playing a card from this hand."""
    rest, players = hand ^ 1 << card, int(seen[AT.players])
    tricks, rank = rules.trick_cards(players), rank_of(card)
    value = leaving_suit(seen, rest, suit_of(card)) - 0.4 * count(rest & whole_rank(rank))
    if rank == JACK:
        value = -1000.0
        for suit in range(4):
            if suit != suit_of(card):
                value = max(value, leaving_suit(seen, rest, suit))
    if rest and not rest & ~tricks:
        value -= 18.0  # nothing would be left to go out on
    if card == rules.FIVE_OF_HEARTS:
        value -= 0.8
    if has(tricks, card):
        value += trick(seen, rest, card) + 2.2 / max(count(rest & ~tricks), 1)
    return value


@compiled
def trick(seen: Any, rest: int, card: int) -> float:
    """The worth of a trick card's effect, with `rest` left in hand."""
    rank, threat = rank_of(card), 1 / max(int(seen[AT.hand_sizes + 1]), 1)
    if rank == JACK:
        return -3.3
    if rank == QUEEN:
        return 0.1 + 1.7 * (threat - 1 / max(int(seen[AT.previous_hand_size]), 1))
    if rank == EIGHT and seen[AT.players] == 2:  # my turn again, which is good if I can follow
        return 4.5 if rest & (whole_suit(suit_of(card)) | whole_rank(EIGHT)) else -1.0
    if rank == EIGHT:
        return 0.8 + 5.0 * threat
    if rank == TWO and not rest & whole_rank(TWO):  # my last defence against a two
        return (0.5 if seen[AT.players] == 2 else -2.5) + 5.0 * threat
    return -0.6 + 5.0 * threat
