"""Jack Change It: shed your hand by matching suit or rank, and play trick cards on the next seat.

Playing is compulsory and answering a penalty is a choice; options give the other readings.
"""

import numpy as np

from card_envs.core import piles
from card_envs.core.bits import count, has
from card_envs.core.cards import (
    ACE,
    CARDS,
    DECK,
    EIGHT,
    FIVE,
    HEARTS,
    JACK,
    QUEEN,
    SUITS,
    TWO,
    card_of,
    rank_of,
    ranks_in,
    suit_of,
    whole_rank,
    whole_suit,
)
from card_envs.core.compiler.jit import compiled
from card_envs.core.seating import redeal_unseen
from card_envs.core.state import State, allow, allow_all, seat_after, state_type, win

SEATS = 6
HAND = 7
ACE_OF_HEARTS, TWO_OF_HEARTS, FIVE_OF_HEARTS = (card_of(r, HEARTS) for r in (ACE, TWO, FIVE))
ACE_PENALTY, TWO_PENALTY = 5, 2
PAIR = 1 << ACE_OF_HEARTS | 1 << TWO_OF_HEARTS

ACTIONS = (
    *(f"play {card}" for card in CARDS),
    "play AH+2H",
    *(f"call {suit}" for suit in SUITS),
    "draw",
)
PLAY, PLAY_PAIR, CALL, DRAW = map(ACTIONS.index, ("play AC", "play AH+2H", "call C", "draw"))

STATE = state_type(
    len(ACTIONS),
    ("wild_jacks", np.bool_),
    ("voluntary_draw", np.bool_),
    ("must_answer", np.bool_),
    ("calling", np.bool_),
    ("suit", np.int64),
    ("direction", np.int64),
    ("penalty", np.int64),
    ("hands", np.int64, (SEATS,)),
    ("discarded", np.int64),  # the discards again, as a set
    ("missed_ranks", np.int16, (SEATS,)),
    ("not_in_suit", np.int8, (SEATS, 4)),
    piles.pile_field("stock", 52),
    piles.pile_field("discards", 52),
)


@compiled
def deal(state: State) -> None:
    piles.shuffle_anew(state, state["stock"], DECK)
    for seat in range(state["players"]):
        state["hands"][seat] = piles.pop_set(state["stock"], HAND)
    discard(state, piles.pop(state["stock"]))
    state["direction"] = 1


@compiled
def trick_cards(players: int) -> int:
    tricks = whole_rank(TWO) | whole_rank(EIGHT) | whole_rank(JACK) | 1 << ACE_OF_HEARTS
    return tricks | whole_rank(QUEEN) if players > 2 else tricks


@compiled
def fitting_cards(state: State) -> int:
    """The cards that match, or that answer the penalty if there is one."""
    top = piles.top(state["discards"])
    if state["penalty"]:
        return 1 << FIVE_OF_HEARTS if top == ACE_OF_HEARTS else whole_rank(TWO)
    matching = whole_suit(state["suit"]) | whole_rank(rank_of(top))
    return matching | whole_rank(JACK) if state["wild_jacks"] else matching


@compiled
def allow_actions(state: State) -> None:
    if state["calling"]:
        allow_all(state, CALL, 0b1111 ^ 1 << suit_of(piles.top(state["discards"])))
        return
    hand = state["hands"][state["seat"]]
    playable = hand & fitting_cards(state)
    if count(hand) == 1:
        playable &= ~trick_cards(state["players"])  # nobody goes out on a trick card
    allow_all(state, PLAY, playable)
    if has(playable, ACE_OF_HEARTS) and has(hand, TWO_OF_HEARTS) and hand != PAIR:
        allow(state, PLAY_PAIR)
    may_decline = not state["must_answer"] if state["penalty"] else state["voluntary_draw"]
    if may_decline or not playable:
        allow(state, DRAW)


@compiled
def apply(state: State, action: int) -> None:
    if action < PLAY_PAIR:
        play(state, action - PLAY)
    elif action == PLAY_PAIR:
        lay_down(state, TWO_OF_HEARTS)
        lay_down(state, ACE_OF_HEARTS)
        state["penalty"] = ACE_PENALTY + TWO_PENALTY
        move_on(state)
    elif action == DRAW:
        draw(state)
    else:
        state["suit"] = action - CALL
        state["calling"] = False
        move_on(state)


@compiled
def play(state: State, card: int) -> None:
    lay_down(state, card)
    rank = rank_of(card)
    if card == ACE_OF_HEARTS:
        state["penalty"] = ACE_PENALTY
    else:
        state["penalty"] = state["penalty"] + TWO_PENALTY if rank == TWO else 0
    if not state["hands"][state["seat"]]:
        win(state, state["seat"])
    elif rank == JACK:
        state["calling"] = True
    else:
        if rank == QUEEN and state["players"] > 2:
            state["direction"] = -state["direction"]
        if rank == EIGHT:
            move_on(state)
        move_on(state)


@compiled
def draw(state: State) -> None:
    if not state["penalty"]:
        remember_miss(state)
    for _ in range(max(state["penalty"], 1)):
        if not piles.size(state["stock"]):
            restock(state)
        if piles.size(state["stock"]):
            state["hands"][state["seat"]] |= 1 << piles.pop(state["stock"])
    state["penalty"] = 0
    move_on(state)


@compiled
def restock(state: State) -> None:
    top = piles.top(state["discards"])
    piles.shuffle_anew(state, state["stock"], state["discarded"] ^ 1 << top)
    piles.clear(state["discards"])
    piles.push(state["discards"], top)
    state["discarded"] = 1 << top


@compiled
def lay_down(state: State, card: int) -> None:
    state["hands"][state["seat"]] ^= 1 << card
    discard(state, card)
    remember_play(state, card)


@compiled
def discard(state: State, card: int) -> None:
    piles.push(state["discards"], card)
    state["discarded"] |= 1 << card
    state["suit"] = suit_of(card)


@compiled
def move_on(state: State) -> None:
    state["seat"] = seat_after(state, state["seat"], state["direction"])


@compiled
def remember_miss(state: State) -> None:
    """Note that the seat did not follow with any card that it holds now."""
    seat = state["seat"]
    state["not_in_suit"][seat, state["suit"]] = count(state["hands"][seat])
    state["missed_ranks"][seat] |= 1 << rank_of(piles.top(state["discards"]))


@compiled
def remember_play(state: State, card: int) -> None:
    """Update the notes: the card may have been one of those noted as not of the other suits."""
    seat = state["seat"]
    noted = state["not_in_suit"][seat]
    kept = min(noted[suit_of(card)], count(state["hands"][seat]))
    for suit in range(4):
        noted[suit] -= noted[suit] > 0
    noted[suit_of(card)] = kept
    state["missed_ranks"][seat] &= ~ranks_in(1 << card)


@compiled
def resample(state: State, seat: int) -> None:
    redeal_unseen(state, seat, state["hands"], state["stock"])


@compiled
def progress(state: State, seat: int) -> float:
    return -0.2 * count(state["hands"][seat])
