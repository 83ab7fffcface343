"""Truckin: complete routes by melding a rig, a city and a haul, while Smokey breaks melds up.

A turn has one Truck Stop and one meld at most. The blocker picks its target, and draws nothing.
"""

import numpy as np

from card_envs.core import piles
from card_envs.core.bits import count, has, lowest
from card_envs.core.chance import one_of
from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State, allow, allow_all, seat_after, state_type, win
from card_envs.games.truckin.cards import (
    DECK,
    KINDS,
    MELDS,
    SMOKEY,
    SUIT_WORDS,
    both_copies,
    kinds_in,
    melds_in,
    number_of,
    suit_of,
    whole_suit,
)

SEATS = 6
HAND, HAND_LIMIT, SWAP = 5, 7, 3
MOST_ROUTES = 20
PHASES = ("truck_stop", "truckin", "smokey_sez", "truck_scales")
TRUCK_STOP, TRUCKIN, SMOKEY_SEZ, TRUCK_SCALES = range(4)

ACTIONS = (
    *(f"discard {kind}" for kind in KINDS),
    *("meld " + " ".join(KINDS[kind] for kind in meld) for meld in MELDS),
    *(f"bust {suit}" for suit in SUIT_WORDS[:3]),
    "pass",
)
DISCARD, MELD, BUST, PASS = 0, len(KINDS), ACTIONS.index("bust rig"), ACTIONS.index("pass")

STATE = state_type(
    len(ACTIONS),
    ("routes", np.int8),  # the option: routes to win
    ("scores", np.int8, (SEATS,)),
    ("turn", np.int64),
    ("phase", np.int64),
    ("swapped", np.int64),
    ("meld", np.int64),
    ("hands", np.int64, (SEATS,)),
    ("known", np.int64, (SEATS,)),
    ("discarded", np.int64),  # the discards again, as a set
    ("spared", np.int8, (SEATS,)),  # the numbers of the last meld that each seat let pass
    piles.pile_field("stock", 48),
    piles.pile_field("discards", 48),
)


@compiled
def deal(state: State) -> None:
    piles.shuffle_anew(state, state["stock"], DECK)
    for seat in range(state["players"]):
        state["hands"][seat] = piles.pop_set(state["stock"], HAND)
    dispatch(state, state["seat"])


@compiled
def meld_card(state: State, suit: int) -> int:
    return lowest(state["meld"] & whole_suit(suit))


@compiled
def smokey_for(card: int) -> int:
    """The kind of Smokey card that busts this card."""
    return 6 * SMOKEY + number_of(card)


@compiled
def swap_suit(state: State) -> int:
    """The suit of the Truck Stop that is under way."""
    return suit_of(piles.top(state["discards"]))


@compiled
def allow_actions(state: State) -> None:
    hand, phase = state["hands"][state["seat"]], state["phase"]
    if phase == TRUCK_SCALES:
        allow_all(state, DISCARD, kinds_in(hand))
        return
    if state["swapped"]:
        allow_all(state, DISCARD, kinds_in(hand & whole_suit(swap_suit(state))))
        return
    allow(state, PASS)
    if phase == TRUCK_STOP:
        for suit in range(4):
            cards = hand & whole_suit(suit)
            allow_all(state, DISCARD, kinds_in(cards) if count(cards) >= SWAP else 0)
    elif phase == TRUCKIN:
        allow_all(state, MELD, melds_in(kinds_in(hand)))
    else:
        for suit in range(3):
            if has(kinds_in(hand), smokey_for(meld_card(state, suit))):
                allow(state, BUST + suit)


@compiled
def apply(state: State, action: int) -> None:
    phase = state["phase"]
    if action < MELD:
        discard(state, take_from_hand(state, action - DISCARD))
    if phase == TRUCK_STOP:
        truck_stop(state, passed=action == PASS)
        return
    if MELD <= action < BUST:
        lay_meld(state, action - MELD)
        return
    if phase == SMOKEY_SEZ and action == PASS:
        reach_destination(state)
    elif phase == SMOKEY_SEZ:
        bust(state, action - BUST)
    if not state["winners"]:
        truck_scales(state)


@compiled
def dispatch(state: State, seat: int) -> None:
    state["turn"] = state["seat"] = seat
    state["phase"] = TRUCK_STOP
    draw(state, 1)


@compiled
def truck_stop(state: State, passed: bool) -> None:
    state["swapped"] = 0 if passed else (state["swapped"] + 1) % SWAP
    if not state["swapped"]:
        draw(state, 0 if passed else SWAP)
        state["phase"] = TRUCKIN


@compiled
def lay_meld(state: State, meld: int) -> None:
    for suit in range(3):
        state["meld"] |= 1 << take_from_hand(state, MELDS[meld, suit])
    state["phase"] = SMOKEY_SEZ
    state["seat"] = seat_after(state, state["turn"], 1)


@compiled
def bust(state: State, suit: int) -> None:
    target = meld_card(state, suit)
    discard(state, take_from_hand(state, smokey_for(target)))
    discard(state, target)
    returned = state["meld"] ^ 1 << target
    state["hands"][state["turn"]] |= returned
    state["known"][state["turn"]] |= returned
    state["meld"] = 0


@compiled
def reach_destination(state: State) -> None:
    numbers = 0
    for suit in range(3):
        discard(state, meld_card(state, suit))
        numbers |= 1 << number_of(meld_card(state, suit))
    state["spared"][state["seat"]] = numbers
    state["meld"] = 0
    state["scores"][state["turn"]] += 1
    if state["scores"][state["turn"]] == state["routes"]:
        win(state, state["turn"])


@compiled
def truck_scales(state: State) -> None:
    if count(state["hands"][state["turn"]]) > HAND_LIMIT:
        state["seat"] = state["turn"]
        state["phase"] = TRUCK_SCALES
    else:
        dispatch(state, seat_after(state, state["turn"], 1))


@compiled
def take_from_hand(state: State, kind: int) -> int:
    seat, copies = state["seat"], both_copies(1 << kind)
    card = one_of(state, state["hands"][seat] & copies)  # by lot: its name tells nothing
    state["hands"][seat] ^= 1 << card
    state["known"][seat] &= ~copies
    return card


@compiled
def discard(state: State, card: int) -> None:
    piles.push(state["discards"], card)
    state["discarded"] |= 1 << card


@compiled
def draw(state: State, cards: int) -> None:
    for _ in range(cards):
        if not piles.size(state["stock"]):
            piles.shuffle_anew(state, state["stock"], state["discarded"])
            piles.clear(state["discards"])
            state["discarded"] = 0
        if piles.size(state["stock"]):
            state["hands"][state["seat"]] |= 1 << piles.pop(state["stock"])


@compiled
def progress(state: State, seat: int) -> float:
    return 0.9 * int(state["scores"][seat]) + 0.08 * count(state["hands"][seat])
