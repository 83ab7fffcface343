"""Trading Poker: trade with the pile and with other seats until you hold a straight flush.

Seats take turns, with one dealing a turn. Terms bind, a side gives five cards at most, and a talk
has one counter-offer. Cards for the pile are chosen before the new ones are seen.
"""

import numpy as np

from card_envs.core import piles
from card_envs.core.bits import first, has
from card_envs.core.cards import CARDS, DECK, SUITS, whole_suit
from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State, allow, allow_all, seat_after, state_type, win
from card_envs.games.trading_poker import hands, memory
from card_envs.games.trading_poker.hands import HELD, MADE, ONE_AWAY, ROYAL

SEATS = 8
HAND, SMALLEST_HAND, MOST_A_SIDE = 10, 5, 5
MOST_POINTS = 20
PHASES = ("choose", "pile", "terms", "answer", "give")
CHOOSING, AT_PILE, TERMS, ANSWERING, GIVING = range(5)
ASKER, PARTNER = range(2)  # the sides of a talk; the asker is the seat on turn
NOBODY = -1

ACTIONS = (
    *(f"give {card}" for card in CARDS),
    *("done", "pass", "pile", "wash"),
    *(f"ask +{places}" for places in range(1, SEATS)),
    *(f"{verb} {suit}" for verb in ("want", "offer") for suit in SUITS),
    *("propose", "accept", "refuse", "counter"),
)
GIVE, DONE, PASS, PILE, WASH, ASK = 0, *range(52, 57)
WANT, OFFER = ACTIONS.index("want C"), ACTIONS.index("offer C")
PROPOSE, ACCEPT, REFUSE, COUNTER = range(ACTIONS.index("propose"), len(ACTIONS))

STATE = state_type(
    len(ACTIONS),
    ("wash", np.bool_),
    ("countered", np.bool_),
    ("target_points", np.int8),
    ("terms", np.int8, (2, 4)),  # cards of each suit that each side gives
    ("turn", np.int64),
    ("phase", np.int64),
    ("partner", np.int64),
    ("opener", np.int64),
    ("washed", np.int64),
    ("dealt_made", np.int64),
    ("one_away", np.int64),
    ("points", np.int8, (SEATS,)),
    ("aside", np.int64, (2, 2)),
    ("hands", np.int64, (SEATS, 2)),
    piles.pile_field("pile", 104),
    *memory.fields(SEATS),
)


@compiled
def decks(state: State) -> int:
    return 1 if state["players"] == 4 else 2


@compiled
def deal(state: State) -> None:
    """Deal a round, which the seat to move opens."""
    state["opener"] = state["seat"]
    state["washed"] = state["dealt_made"] = 0
    memory.clear(state)
    piles.clear(state["pile"])
    for _ in range(decks(state)):
        piles.push_all(state["pile"], DECK)
    for seat in range(state["players"]):
        hands.clear(state["hands"][seat])
        draw(state, seat, HAND)
    for seat in range(state["players"]):
        while hands.best_run(state["hands"][seat, HELD]) == MADE:
            state["dealt_made"] |= 1 << seat
            wash(state, seat)
        declare(state, seat)
    start_turn(state, state["seat"])


@compiled
def seat_of(state: State, side: int) -> int:
    return int(state["turn"] if side == ASKER else state["partner"])


@compiled
def side_of(state: State, seat: int) -> int:
    return ASKER if seat == state["turn"] else PARTNER


@compiled
def promised(state: State, side: int) -> int:
    """How many cards a side gives under the terms."""
    terms = state["terms"][side]
    return int(terms[0] + terms[1] + terms[2] + terms[3])


@compiled
def holds_terms(state: State, side: int) -> bool:
    """Whether a side has, in hand or set aside, the suits that it would give."""
    hand, aside = state["hands"][seat_of(state, side)], state["aside"][side]
    for suit in range(4):
        if hands.suit_size(hand, suit) + hands.suit_size(aside, suit) < state["terms"][side, suit]:
            return False
    return True


@compiled
def terms_are_complete(state: State) -> bool:
    for side in range(2):
        held = hands.size(state["hands"][seat_of(state, side)]) + hands.size(state["aside"][side])
        after = held - promised(state, side) + promised(state, 1 - side)
        if not promised(state, side) or after < SMALLEST_HAND:
            return False
    return True


@compiled
def pile_yield(state: State, set_aside: int) -> int:
    """How many cards the pile gives for that many."""
    began_with = hands.size(state["hands"][state["turn"]]) + hands.size(state["aside"][ASKER])
    return set_aside if began_with == SMALLEST_HAND else set_aside - 1


@compiled
def allow_actions(state: State) -> None:
    seat, phase = state["seat"], state["phase"]
    hand, side = state["hands"][seat], side_of(state, seat)
    if phase == CHOOSING:
        allow(state, PASS)
        allow(state, PILE)
        if state["wash"] and not has(state["washed"], seat):
            allow(state, WASH)
        allow_all(state, ASK, first(state["players"] - 1))
    elif phase == AT_PILE:
        set_aside = hands.size(state["aside"][ASKER])
        if pile_yield(state, set_aside + 1) <= piles.size(state["pile"]):
            allow_all(state, GIVE, hand[HELD])
        if set_aside >= 2:
            allow(state, DONE)
    elif phase == TERMS:
        allow_terms(state, side)
    elif phase == ANSWERING:
        allow(state, REFUSE)
        if holds_terms(state, side):
            allow(state, ACCEPT)
        if not state["countered"]:
            allow(state, COUNTER)
    else:
        for suit in range(4):
            if hands.suit_size(state["aside"][side], suit) < state["terms"][side, suit]:
                allow_all(state, GIVE, hand[HELD] & whole_suit(suit))


@compiled
def allow_terms(state: State, side: int) -> None:
    if promised(state, 1 - side) < MOST_A_SIDE:
        allow_all(state, WANT, first(4))
    if promised(state, side) < MOST_A_SIDE:
        for suit in range(4):
            if state["terms"][side, suit] < hands.suit_size(state["hands"][state["seat"]], suit):
                allow(state, OFFER + suit)
    if terms_are_complete(state):
        allow(state, PROPOSE)


@compiled
def apply(state: State, action: int) -> None:
    if not carry_out(state, action):
        return
    if score_round(state, state["turn"], state["partner"]):
        end_round(state)
    else:
        start_turn(state, seat_after(state, state["turn"], 1))


@compiled
def carry_out(state: State, action: int) -> bool:
    """Do what the action says, and tell whether that ends the turn."""
    seat = state["seat"]
    side = side_of(state, seat)
    if action < DONE:
        return give(state, side, action - GIVE)
    if action == DONE:
        trade_with_pile(state, seat)
    elif action == PILE:
        state["phase"] = AT_PILE
    elif action == WASH:
        state["washed"] |= 1 << seat
        wash(state, seat)
    elif ASK <= action < WANT:
        state["partner"] = seat_after(state, seat, 1 + action - ASK)
        state["phase"] = TERMS
    elif WANT <= action < OFFER:
        state["terms"][1 - side, action - WANT] += 1
    elif OFFER <= action < PROPOSE:
        state["terms"][side, action - OFFER] += 1
    elif action == PROPOSE:
        memory.note_proposal(state, seat, state["terms"][1 - side], state["terms"][side])
        state["phase"] = ANSWERING
        state["seat"] = seat_of(state, 1 - side)
    elif action == ACCEPT:
        state["phase"] = GIVING
        state["seat"] = state["turn"]
    elif action >= REFUSE:
        memory.note_refusal(state, seat, state["terms"][side])
        clear_terms(state)
        state["countered"] = True
        state["phase"] = TERMS
    return action == DONE or action == PASS or action == WASH or action == REFUSE


@compiled
def give(state: State, side: int, card: int) -> bool:
    """Set a card aside, and tell whether it completes a trade."""
    hands.remove(state["hands"][state["seat"]], card)
    hands.add(state["aside"][side], card)
    if state["phase"] == AT_PILE or hands.size(state["aside"][side]) < promised(state, side):
        return False
    if side == ASKER:
        state["seat"] = state["partner"]
        return False
    memory.note_trade(state)
    hands.move_all(state["aside"][ASKER], state["hands"][state["partner"]])
    hands.move_all(state["aside"][PARTNER], state["hands"][state["turn"]])
    return True


@compiled
def trade_with_pile(state: State, seat: int) -> None:
    aside = state["aside"][ASKER]
    draw(state, seat, pile_yield(state, hands.size(aside)))
    memory.note_pile_trade(state, seat, aside[HELD])
    hands.move_to_pile(aside, state["pile"])


@compiled
def wash(state: State, seat: int) -> None:
    hand = state["hands"][seat]
    cards, old = hands.size(hand), hand[HELD]
    hands.move_to_pile(hand, state["pile"])
    draw(state, seat, cards)
    if has(state["washed"], seat):  # the wash of a made deal is part of dealing
        memory.note_wash(state, seat, old)


@compiled
def draw(state: State, seat: int, cards: int) -> None:
    """Take cards from the pile at random, which comes to shuffling it before every draw."""
    for _ in range(cards):
        hands.add(state["hands"][seat], piles.pop_at_random(state, state["pile"]))


@compiled
def declare(state: State, seat: int) -> None:
    state["one_away"] &= ~(1 << seat)
    if hands.best_run(state["hands"][seat, HELD]) == ONE_AWAY:
        state["one_away"] |= 1 << seat


@compiled
def score_round(state: State, seat: int, partner: int) -> bool:
    """Declare the hands that have changed. Score those that win, and tell whether any does."""
    other = seat if partner == NOBODY else partner
    declare(state, seat)
    declare(state, other)
    flush = hands.highest_flush(state["hands"][seat, HELD])
    other_flush = hands.highest_flush(state["hands"][other, HELD])
    best = max(flush, other_flush)
    if best < 0:
        return False
    points = 2 if best == ROYAL else 1
    if flush == best:
        state["points"][seat] += points
    if other != seat and other_flush == best:
        state["points"][other] += points
    return True


@compiled
def end_round(state: State) -> None:
    most = 0
    for seat in range(state["players"]):
        most = max(most, int(state["points"][seat]))
    if most < state["target_points"]:
        state["seat"] = seat_after(state, state["opener"], 1)
        deal(state)
        return
    for seat in range(state["players"]):
        if state["points"][seat] == most:
            win(state, seat)
    start_turn(state, state["turn"])


@compiled
def start_turn(state: State, seat: int) -> None:
    state["turn"] = state["seat"] = seat
    state["phase"] = CHOOSING
    state["partner"] = NOBODY
    state["countered"] = False
    clear_terms(state)


@compiled
def clear_terms(state: State) -> None:
    for suit in range(4):
        state["terms"][ASKER, suit] = state["terms"][PARTNER, suit] = 0


@compiled
def progress(state: State, seat: int) -> float:
    """How well a seat stands: by its points, then its best run, then its cards to trade with."""
    hand = state["hands"][seat]
    cards, size = hand[HELD], hands.size(hand)
    if seat == state["turn"] or seat == state["partner"]:
        aside = state["aside"][side_of(state, seat)]
        cards, size = cards | aside[HELD], size + hands.size(aside)
    return 2.0 * int(state["points"][seat]) + 0.7 * hands.best_run(cards) + 0.1 * size
