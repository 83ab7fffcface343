"""What a seat knows in Jack Change It, as an array."""

from typing import Any

from card_envs.core import piles
from card_envs.core.bits import count, write_bits
from card_envs.core.cards import rank_of, ranks_in_suit, suit_of
from card_envs.core.compiler.jit import compiled
from card_envs.core.layout import Layout, Segment
from card_envs.core.rows import write_row
from card_envs.core.seating import seat_segments
from card_envs.core.state import State, is_over, seat_after
from card_envs.games.jack_change_it.rules import SEATS

CARD = {"suit": 4, "rank": 13}
LAYOUT = Layout(
    Segment("hand", CARD, 1, "my cards"),
    Segment("discards", CARD, 1, "the cards on the discards: all played since the last restock"),
    Segment("hand_suits", {"suit": 4}, 13, "my cards of each suit"),
    Segment("top_rank", {"rank": 13}, 1, "the rank of the top discard"),
    Segment("top_suit", {"suit": 4}, 1, "its suit"),
    Segment("suit", {"suit": 4}, 1, "the suit in force"),
    Segment("penalty", {}, 52, "cards that the seat to move faces"),
    Segment("calling", {}, 1, "the seat to move has played a jack, and calls a suit"),
    Segment("reversed", {}, 1, "play goes to the right"),
    Segment("stock_size", {}, 52, "cards in the stock"),
    *seat_segments(SEATS, 52, "in the direction of play"),
    Segment("previous_hand_size", {}, 52, "cards of the seat that plays before me"),
    Segment(
        "not_in_suit",
        {"seat": SEATS, "suit": 4},
        52,
        "cards that a seat held when it last drew on that suit, less those it may have played",
    ),
    Segment(
        "missed_ranks",
        {"seat": SEATS, "rank": 13},
        1,
        "ranks that a seat drew on, and has not played since",
    ),
    Segment("options", {"option": 3}, 1, "`wild_jacks`, `voluntary_draw`, `must_answer`"),
)
AT = LAYOUT.at


@compiled
def observe(state: State, seat: int, out: Any) -> None:
    hand, top = state["hands"][seat], piles.top(state["discards"])
    write_bits(out, AT.hand, 52, hand)
    write_bits(out, AT.discards, 52, state["discarded"])
    for suit in range(4):
        out[AT.hand_suits + suit] = count(ranks_in_suit(hand, suit))
    out[AT.top_rank + rank_of(top)] = 1
    out[AT.top_suit + suit_of(top)] = 1
    out[AT.suit + state["suit"]] = 1
    out[AT.penalty] = state["penalty"]
    out[AT.calling] = state["calling"]
    out[AT.reversed] = state["direction"] < 0
    out[AT.stock_size] = piles.size(state["stock"])
    out[AT.players] = state["players"]
    out[AT.previous_hand_size] = count(state["hands"][seat_after(state, seat, -state["direction"])])
    for place in range(state["players"]):
        other = seat_after(state, seat, place * state["direction"])
        out[AT.to_move + place] = other == state["seat"] and not is_over(state)
        out[AT.hand_sizes + place] = count(state["hands"][other])
        write_row(out, AT.not_in_suit + 4 * place, state["not_in_suit"][other])
        write_bits(out, AT.missed_ranks + 13 * place, 13, int(state["missed_ranks"][other]))
    out[AT.options] = state["wild_jacks"]
    out[AT.options + 1] = state["voluntary_draw"]
    out[AT.options + 2] = state["must_answer"]
