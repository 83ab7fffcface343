"""Drawing afresh what a seat can't know in Trading Poker.

The hidden hands must keep their sizes, agree with the one-away declarations, not be made, and hold
the suits that they have promised. Fewer than 0.3% of five-card hands are one away, so hands are
built to fit instead of being dealt until they do. That departs from a uniform draw in small ways:

- A one-away hand starts from four cards of a straight flush, every such four being equally likely.
  So hands that are one away in several ways come up more often than they should.
- A hand is filled with cards that keep it within its declaration, one at a time, and the seats take
  their cards in turn, so the first has a slightly freer choice than the last.

`resample_from` also goes by `given`: a card that the seat gave away is often still where it went.

If `ATTEMPTS` builds all fail, which takes hands far larger than play produces, the true hands are
stirred instead by swaps that keep them valid. That result does depend on the true hands.
"""

import numpy as np

from card_envs.core import piles
from card_envs.core.bits import count, first, has
from card_envs.core.cards import DECK, suit_of, whole_suit
from card_envs.core.chance import below, one_of
from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State, seat_after
from card_envs.games.trading_poker import hands
from card_envs.games.trading_poker.hands import HELD, ONE_AWAY, RUNS, SPARE
from card_envs.games.trading_poker.rules import (
    ANSWERING,
    ASKER,
    GIVING,
    NOBODY,
    PARTNER,
    SEATS,
    decks,
    seat_of,
    side_of,
)

ATTEMPTS, STIRS = 2000, 2000
GIFT_IN_RUN = 8  # how much likelier a one-away run is for holding a card that its seat was given
TRUE_HANDS = "given"
"""Where the hidden hands wait meanwhile: in their seats' own memory, which is wiped afterwards."""

FOURS = np.unique(
    [
        (run ^ 1 << gap) << 13 * suit
        for run in RUNS
        for gap in range(13)
        for suit in range(4)
        if has(run, gap)
    ]
)
"""Every set of four cards that is one away: a run without one rank, shifted into a suit."""


@compiled
def resample(state: State, seat: int) -> None:
    draw_hands(state, seat, first(state["players"]) ^ 1 << seat, NOBODY)


@compiled
def resample_from(state: State, seat: int, place: int) -> None:
    others = 0
    for later in range(place, state["players"]):
        others |= 1 << seat_after(state, seat, later)
    draw_hands(state, seat, others, seat)


@compiled
def draw_hands(state: State, seat: int, others: int, giver: int) -> None:
    """Draw the `others`' hands and the pile, by the memory of `giver`, who may be `NOBODY`."""
    if state["winners"]:
        others &= ~made_hands(state)  # a made hand is shown
    asker_aside, partner_aside = take_back(state, ASKER, others), take_back(state, PARTNER, others)
    for other in range(state["players"]):
        if has(others, other):
            hands.copy(state["hands"][other], state[TRUE_HANDS][other])
    if not rebuild(state, others, giver):
        stir(state, others)
    set_aside(state, ASKER, asker_aside)
    set_aside(state, PARTNER, partner_aside)
    piles.shuffle(state, state["pile"])
    for other in range(state["players"]):
        if other != seat:
            for receiver in range(SEATS):
                state["given"][other, receiver] = 0


@compiled
def made_hands(state: State) -> int:
    seats = 0
    for seat in range(state["players"]):
        if hands.best_run(state["hands"][seat, HELD]) > ONE_AWAY:
            seats |= 1 << seat
    return seats


@compiled
def take_back(state: State, side: int, others: int) -> int:
    """Put a hidden side's cards back into its hand, and tell how many there were."""
    seat = seat_of(state, side)
    if seat == NOBODY or not has(others, seat):
        return 0
    cards = hands.size(state["aside"][side])
    hands.move_all(state["aside"][side], state["hands"][seat])
    return cards


@compiled
def set_aside(state: State, side: int, cards: int) -> None:
    for _ in range(cards):
        hand, aside = state["hands"][seat_of(state, side)], state["aside"][side]
        choices = 0
        for suit in range(4):
            if (
                state["phase"] != GIVING
                or hands.suit_size(aside, suit) < state["terms"][side, suit]
            ):
                choices |= hand[HELD] & whole_suit(suit)
        card = one_of(state, choices)
        hands.remove(hand, card)
        hands.add(aside, card)


@compiled
def owed(state: State, seat: int, suit: int) -> int:
    """How many cards of a suit everyone knows a seat to hold, from the talk under way."""
    if state["partner"] == NOBODY or (seat != state["turn"] and seat != state["partner"]):
        return 0
    speaker = PARTNER if state["countered"] else ASKER
    side = side_of(state, seat)
    return int(state["terms"][side, suit]) if side == speaker or state["phase"] > ANSWERING else 0


@compiled
def longest_run(state: State, seat: int) -> int:
    return ONE_AWAY if has(state["one_away"], seat) else ONE_AWAY - 1


@compiled
def gather_pile(state: State) -> None:
    """Make the pile all the cards that are nowhere else, in order."""
    once, twice = DECK, DECK if decks(state) == 2 else 0
    for place in range(state["players"] + 2):
        hand = state["aside"][place] if place < 2 else state["hands"][place - 2]
        for cards in (hand[HELD], hand[SPARE]):
            # A card that is left twice loses its second copy, and any other its only one.
            once, twice = once & ~(cards & ~twice), twice & ~cards
    piles.clear(state["pile"])
    piles.push_all(state["pile"], once)
    piles.push_all(state["pile"], twice)


@compiled
def rebuild(state: State, others: int, giver: int) -> bool:
    """Build the hidden hands anew, in stages so that the scarcest needs come first."""
    for _ in range(ATTEMPTS):
        for seat in range(state["players"]):
            if has(others, seat):
                hands.clear(state["hands"][seat])
        gather_pile(state)
        built, in_pile = True, some_gifts(state, giver, giver)
        for stage in range(3):
            waiting = others
            while waiting and built:
                seat = one_of(state, waiting)
                waiting ^= 1 << seat
                built = build_stage(state, seat, stage, giver, in_pile)
        if built:
            return True
    return False


@compiled
def some_gifts(state: State, giver: int, receiver: int) -> int:
    """A random half of the cards that one seat has given to another, or to the pile.

    With those that the rest of the draw adds, about as many are then there as in self-play.
    """
    if giver == NOBODY:
        return 0
    return int(state["given"][giver, receiver]) & (
        below(state, 1 << 26) << 26 | below(state, 1 << 26)
    )


@compiled
def build_stage(state: State, seat: int, stage: int, giver: int, in_pile: int) -> bool:
    hand, size = state["hands"][seat], hands.size(state[TRUE_HANDS][seat])
    if stage == 0:
        gifts = 0 if giver == NOBODY else int(state["given"][giver, seat])
        return not has(state["one_away"], seat) or start_run(state, hand, gifts)
    if stage == 1:
        for suit in range(4):
            missing = owed(state, seat, suit) - hands.suit_size(hand, suit)
            if not add_cards(state, seat, missing, whole_suit(suit)):
                return False
        kept = some_gifts(state, giver, seat) & ~hand[HELD]
        add_cards(state, seat, min(count(kept), size - hands.size(hand)), kept)
        return hands.size(hand) <= size
    if in_pile:
        add_cards(state, seat, size - hands.size(hand), DECK & ~in_pile)
    return add_cards(state, seat, size - hands.size(hand), DECK)


@compiled
def start_run(state: State, hand: hands.Hand, gifts: int) -> bool:
    pile = state["pile"]
    available, found, chosen = piles.as_set(pile), 0, 0
    for four in FOURS:
        if available & four == four:
            weight = GIFT_IN_RUN if four & gifts else 1
            found += weight
            if below(state, found) < weight:  # reservoir sampling: each is chosen by its weight
                chosen = four
    for place in range(piles.size(pile), 0, -1):
        if has(chosen & ~hand[HELD], int(pile[place])):
            hands.add(hand, piles.take(pile, place))
    return found > 0


@compiled
def add_cards(state: State, seat: int, needed: int, among: int) -> bool:
    """Move random cards from the pile to a hand, but none that makes its run too long."""
    hand, pile = state["hands"][seat], state["pile"]
    untried = piles.size(pile)
    while needed > 0 and untried:
        place = 1 + below(state, untried)
        card = int(pile[place])
        pile[place], pile[untried] = pile[untried], card  # tried cards gather at the top
        run = hands.best_run_in_suit(hand[HELD] | 1 << card, suit_of(card))
        if has(among, card) and run <= longest_run(state, seat):
            hands.add(hand, piles.take(pile, untried))
            needed -= 1
        untried -= 1
    return needed <= 0


@compiled
def fits(state: State, seat: int) -> bool:
    hand = state["hands"][seat]
    for suit in range(4):
        if hands.suit_size(hand, suit) < owed(state, seat, suit):
            return False
    return max(hands.best_run(hand[HELD]), ONE_AWAY - 1) == longest_run(state, seat)


@compiled
def stir(state: State, others: int) -> None:
    """Go back to the true hands, and swap their cards with the pile's wherever they still fit."""
    pile = state["pile"]
    for seat in range(state["players"]):
        if has(others, seat):
            hands.copy(state[TRUE_HANDS][seat], state["hands"][seat])
    gather_pile(state)
    for _ in range(STIRS):
        seat, place = one_of(state, others), 1 + below(state, piles.size(pile))
        hand = state["hands"][seat]
        leaving, arriving = one_of(state, hand[HELD]), int(pile[place])
        swap(hand, leaving, arriving)
        if fits(state, seat):
            pile[place] = leaving
        else:
            swap(hand, arriving, leaving)


@compiled
def swap(hand: hands.Hand, leaving: int, arriving: int) -> None:
    hands.remove(hand, leaving)
    hands.add(hand, arriving)
