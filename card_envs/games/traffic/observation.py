"""What a seat knows in Traffic, as an array. Suits never matter, so none is shown."""

from typing import Any

from card_envs.core import piles
from card_envs.core.bits import count, has, write_bits, write_counts
from card_envs.core.cards import rank_of, ranks_in_suit
from card_envs.core.compiler.jit import compiled
from card_envs.core.layout import Layout, Segment
from card_envs.core.rows import write_row
from card_envs.core.seating import seat_segments, write_to_move
from card_envs.core.state import State, seat_after
from card_envs.games.traffic.rules import SEATS, UP_CARDS, deck, going_up

RANK, DIRECTION = {"rank": 13}, {"direction": 2}
LAYOUT = Layout(
    Segment("hand", RANK, 4, "my cards of each rank"),
    Segment("flow", RANK, 4, "the flow's cards of each rank: all played since the last restock"),
    Segment("top", RANK, 1, "the rank on top of the flow"),
    Segment("direction", DIRECTION, 1, "up, down"),
    Segment("directions_left", DIRECTION, 5, "face-down direction cards that say up, down"),
    Segment("flex", {"flex": 4}, 1, "revealed: jack, queen, king, joker"),
    Segment("flipped", {}, 1, "the seat to move has flipped this turn"),
    Segment("drew", {}, 1, "it has drawn or turned the flow"),
    Segment("played", {}, 1, "it has played a card"),
    Segment("asking_flex", {}, 1, "it decides whether to reveal a flex card"),
    Segment("stock_size", {}, 52, "cards in the stock"),
    Segment("copies", {}, 4, "cards of each rank in the deck: 3 or 4"),
    *seat_segments(SEATS, 52),
    Segment("sitting_out", {"seat": SEATS}, 1, "seats that miss their next turn"),
    Segment(
        "ruled_out",
        {"seat": SEATS, **RANK},
        4,
        "4 when a seat could not play a rank that fitted, less one for each card drawn since",
    ),
    Segment("options", {"option": 4}, 1, "`joker`, `peek`, `misplay_penalty`, `hand_limit`"),
    Segment("opening_flex", {}, 1, "the option"),
)
AT = LAYOUT.at


@compiled
def write_rank_counts(out: Any, at: int, cards: int) -> None:
    clubs, diamonds = ranks_in_suit(cards, 0), ranks_in_suit(cards, 1)
    hearts, spades = ranks_in_suit(cards, 2), ranks_in_suit(cards, 3)
    write_counts(out, at, 13, (clubs, diamonds, hearts, spades))


@compiled
def observe(state: State, seat: int, out: Any) -> None:
    write_rank_counts(out, AT.hand, state["hands"][seat])
    write_rank_counts(out, AT.flow, state["flowed"])
    out[AT.top + rank_of(piles.top(state["flow"]))] = 1
    out[AT.direction] = going_up(state)
    out[AT.direction + 1] = not going_up(state)
    out[AT.directions_left] = count(state["face_down"] & UP_CARDS)
    out[AT.directions_left + 1] = count(state["face_down"] & ~UP_CARDS)
    write_bits(out, AT.flex, 4, state["flex"])
    out[AT.flipped] = state["flipped"]
    out[AT.drew] = state["drew"]
    out[AT.played] = state["played"]
    out[AT.asking_flex] = state["asking_flex"]
    out[AT.stock_size] = piles.size(state["stock"])
    out[AT.copies] = count(deck(state)) // 13
    out[AT.players] = state["players"]
    write_to_move(state, seat, out, AT.to_move)
    for place in range(state["players"]):
        other = seat_after(state, seat, place)
        out[AT.hand_sizes + place] = count(state["hands"][other])
        out[AT.sitting_out + place] = has(state["sitting_out"], other)
        write_row(out, AT.ruled_out + 13 * place, state["ruled_out"][other])
    out[AT.options] = state["joker"]
    out[AT.options + 1] = state["peek"]
    out[AT.options + 2] = state["misplay_penalty"]
    out[AT.options + 3] = state["hand_limit"]
    out[AT.opening_flex] = state["opening_flex"]
