"""Traffic: shed your hand onto the flow, going up or down in rank as a direction card says.

Playing is compulsory when a card fits, a turn has at most one draw, and a run may stop anywhere.
"""

import numpy as np

from card_envs.core import piles
from card_envs.core.bits import count, first, has, lowest
from card_envs.core.cards import CLUBS, DECK, RANKS, rank_of, ranks_in, whole_rank, whole_suit
from card_envs.core.chance import one_of
from card_envs.core.compiler.jit import compiled
from card_envs.core.seating import redeal_unseen
from card_envs.core.state import State, allow, allow_all, is_legal, seat_after, state_type, win

SEATS = 6
HAND, HAND_LIMIT = 5, 7
DIRECTION_CARDS = first(10)
UP_CARDS = 0b1010101010  # the ranks 2, 4, 6, 8 and 10
FLEX = ("jack", "queen", "king", "joker")
SETS, SEQUENCES, SAMENESS, SKIP = range(4)

ACTIONS = (
    *(f"play {rank}" for rank in RANKS),
    *("flip", "draw", "turn flow", "pass", "decline", "reveal"),
    *(f"reveal {name}" for name in FLEX),
)
PLAY = 0
FLIP, DRAW, TURN_FLOW, PASS, DECLINE, REVEAL, REVEAL_CHOSEN = range(13, 20)

STATE = state_type(
    len(ACTIONS),
    ("joker", np.bool_),
    ("peek", np.bool_),
    ("opening_flex", np.bool_),
    ("misplay_penalty", np.bool_),
    ("hand_limit", np.bool_),
    ("flipped", np.bool_),
    ("drew", np.bool_),
    ("played", np.bool_),
    ("asking_flex", np.bool_),
    ("decks", np.int8),
    ("flex", np.int64),
    ("sitting_out", np.int64),
    ("hands", np.int64, (SEATS,)),
    ("flowed", np.int64),  # the flow again, as a set
    ("face_down", np.int64),  # `directions` again, as a set
    ("ruled_out", np.int8, (SEATS, 13)),
    piles.pile_field("directions", 10),
    piles.pile_field("direction_pile", 10),
    piles.pile_field("stock", 52),
    piles.pile_field("flow", 52),
)


@compiled
def deck(state: State) -> int:
    return DECK if state["decks"] == 2 and state["players"] >= 4 else DECK ^ whole_suit(CLUBS)


@compiled
def deal(state: State) -> None:
    piles.shuffle_anew(state, state["stock"], deck(state))
    for seat in range(state["players"]):
        state["hands"][seat] = piles.pop_set(state["stock"], HAND)
    add_to_flow(state, piles.pop(state["stock"]))
    flip(state)
    if state["opening_flex"]:
        reveal(state, one_of(state, hidden_flex(state)))


@compiled
def going_up(state: State) -> bool:
    return has(UP_CARDS, piles.top(state["direction_pile"]))


@compiled
def hidden_flex(state: State) -> int:
    return first(4 if state["joker"] else 3) & ~int(state["flex"])


@compiled
def ranks_fitting(top: int, up: bool, flex: int, further: bool) -> int:
    """The ranks that go on rank `top`, as the first card of a turn or as a further one."""
    step = 1 if up else 12
    ranks = 0
    if has(flex, SETS if further else SAMENESS):
        ranks |= 1 << top
    if has(flex, SEQUENCES) or not further:
        ranks |= 1 << (top + step) % 13
        if has(flex, SKIP):
            ranks |= 1 << (top + 2 * step) % 13
    return ranks


@compiled
def fitting(state: State) -> int:
    top = rank_of(piles.top(state["flow"]))
    return ranks_fitting(top, going_up(state), state["flex"], state["played"])


@compiled
def allow_actions(state: State) -> None:
    if state["asking_flex"]:
        allow(state, DECLINE)
        if state["peek"]:
            allow_all(state, REVEAL_CHOSEN, hidden_flex(state))
        else:
            allow(state, REVEAL)
        return
    hand = state["hands"][state["seat"]]
    playable = ranks_in(hand) & fitting(state)
    allow_all(state, PLAY, playable)
    if state["played"]:
        allow(state, PASS)
        return
    if not state["flipped"]:
        allow(state, FLIP)
    if playable:
        return
    full = state["hand_limit"] and count(hand) >= HAND_LIMIT
    card_to_be_had = piles.size(state["stock"]) > 0 or piles.size(state["flow"]) > 1
    allow(state, DRAW if card_to_be_had and not full and not state["drew"] else PASS)
    if full and not state["drew"]:
        allow(state, TURN_FLOW)


@compiled
def is_misplay(state: State, action: int) -> bool:
    """Whether a wrong action costs the next turn, instead of being refused."""
    return bool(state["misplay_penalty"] and action < FLIP and not state["asking_flex"])


@compiled
def apply(state: State, action: int) -> None:
    if action < FLIP and is_legal(state, action):
        play(state, action - PLAY)
    elif action < FLIP:
        state["sitting_out"] |= 1 << state["seat"]
        end_turn(state)
    elif action == FLIP:
        flip(state)
        state["flipped"] = True
    elif action <= PASS:
        if not state["played"]:
            remember_miss(state)
        if action == PASS:
            end_turn(state)
        else:
            take_from_stock(state, onto_flow=action == TURN_FLOW)
    else:
        state["asking_flex"] = False
        if action == REVEAL:
            reveal(state, one_of(state, hidden_flex(state)))
        elif action != DECLINE:
            reveal(state, action - REVEAL_CHOSEN)


@compiled
def play(state: State, rank: int) -> None:
    seat = state["seat"]
    card = one_of(state, state["hands"][seat] & whole_rank(rank))  # by lot: its suit tells nothing
    state["hands"][seat] ^= 1 << card
    add_to_flow(state, card)
    if not state["hands"][seat]:
        win(state, seat)
    elif has(state["flex"], SETS) or has(state["flex"], SEQUENCES):
        state["played"] = True
    else:
        end_turn(state)


@compiled
def flip(state: State) -> None:
    if not piles.size(state["directions"]):
        piles.shuffle_anew(state, state["directions"], DIRECTION_CARDS)
        piles.clear(state["direction_pile"])
        state["face_down"] = DIRECTION_CARDS
    card = piles.pop(state["directions"])
    piles.push(state["direction_pile"], card)
    state["face_down"] ^= 1 << card


@compiled
def take_from_stock(state: State, onto_flow: bool) -> None:
    if not piles.size(state["stock"]):
        restock(state)
    card = piles.pop(state["stock"])
    if onto_flow:
        add_to_flow(state, card)
    else:
        state["hands"][state["seat"]] |= 1 << card
        remember_draw(state)
    state["drew"] = True
    state["asking_flex"] = not piles.size(state["stock"]) and hidden_flex(state) != 0


@compiled
def restock(state: State) -> None:
    top = piles.top(state["flow"])
    piles.shuffle_anew(state, state["stock"], state["flowed"] ^ 1 << top)
    piles.clear(state["flow"])
    state["flowed"] = 0
    add_to_flow(state, top)


@compiled
def add_to_flow(state: State, card: int) -> None:
    piles.push(state["flow"], card)
    state["flowed"] |= 1 << card


@compiled
def reveal(state: State, flex: int) -> None:
    state["flex"] |= 1 << flex


@compiled
def end_turn(state: State) -> None:
    state["flipped"] = state["drew"] = state["played"] = False
    seat = seat_after(state, state["seat"], 1)
    while has(state["sitting_out"], seat):
        state["sitting_out"] ^= 1 << seat
        seat = seat_after(state, seat, 1)
    state["seat"] = seat


@compiled
def remember_miss(state: State) -> None:
    """Note that the seat holds none of the four cards of any rank that fits."""
    missed = fitting(state)
    while missed:
        state["ruled_out"][state["seat"], lowest(missed)] = 4
        missed &= missed - 1


@compiled
def remember_draw(state: State) -> None:
    """Weaken the notes on the seat, since its new card may be of any rank."""
    ruled_out = state["ruled_out"][state["seat"]]
    for rank in range(13):
        ruled_out[rank] = max(ruled_out[rank] - 1, 0)


@compiled
def resample(state: State, seat: int) -> None:
    redeal_unseen(state, seat, state["hands"], state["stock"])
    piles.shuffle_anew(state, state["directions"], state["face_down"])


@compiled
def progress(state: State, seat: int) -> float:
    return -0.4 * count(state["hands"][seat])
