"""What a seat knows in Truckin, as an array. A card's copy is for the eye only, and not shown."""

from typing import Any

from card_envs.core import piles
from card_envs.core.bits import count, first, has, write_bits, write_counts
from card_envs.core.compiler.jit import compiled
from card_envs.core.layout import Layout, Segment
from card_envs.core.seating import seat_segments, write_to_move
from card_envs.core.state import State, places_from, seat_after
from card_envs.games.truckin.cards import kinds_in, whole_suit
from card_envs.games.truckin.outs import outs_lost, outs_of
from card_envs.games.truckin.rules import MOST_ROUTES, SEATS, swap_suit

KIND, SEAT = {"suit": 4, "number": 6}, {"seat": SEATS}
LAYOUT = Layout(
    Segment("hand", KIND, 2, "my cards; the suits are rig, city, haulin, smokey"),
    Segment("discards", KIND, 2, "the discards: all since the last restock"),
    Segment("meld", KIND, 1, "the meld that waits for Smokey"),
    Segment("hand_suits", {"suit": 4}, 12, "my cards of each suit"),
    Segment("phase", {"phase": 4}, 1, "Truck Stop, Truckin, Smokey Sez, Truck Scales"),
    Segment("swapped", {"suit": 4}, 2, "cards that this Truck Stop has discarded so far"),
    Segment("stock_size", {}, 48, "cards in the stock"),
    Segment("routes_to_win", {}, MOST_ROUTES, "the option `routes`"),
    *seat_segments(SEATS, 48),
    Segment("turn", SEAT, 1, "whose turn it is"),
    Segment("routes_left", SEAT, MOST_ROUTES, "routes that each seat still needs"),
    Segment(
        "spared", {**SEAT, "number": 6}, 1, "the numbers of the last meld that a seat let pass"
    ),
    Segment("outs", KIND, 1, "cards that make a meld with two of mine"),
    Segment("outs_lost", KIND, 12, "for each of my cards, how many outs would go with it"),
    Segment("known", {**SEAT, **KIND}, 1, "cards that everyone saw go back into a hand"),
)
AT = LAYOUT.at


@compiled
def write_kind_counts(out: Any, at: int, cards: int) -> None:
    write_counts(out, at, 24, (cards & first(24), cards >> 24))


@compiled
def write_outs(out: Any, hand: int) -> None:
    kinds, doubles = kinds_in(hand), hand & hand >> 24
    write_bits(out, AT.outs, 24, outs_of(kinds))
    for suit in range(3):
        for number in range(6):
            kind = 6 * suit + number
            out[AT.outs_lost + kind] = outs_lost(kinds, suit, number) * (not has(doubles, kind))


@compiled
def observe(state: State, seat: int, out: Any) -> None:
    hand = state["hands"][seat]
    write_kind_counts(out, AT.hand, hand)
    write_kind_counts(out, AT.discards, state["discarded"])
    write_bits(out, AT.meld, 24, kinds_in(state["meld"]))
    for suit in range(4):
        out[AT.hand_suits + suit] = count(hand & whole_suit(suit))
    write_outs(out, hand)
    out[AT.phase + state["phase"]] = 1
    if state["swapped"]:
        out[AT.swapped + swap_suit(state)] = state["swapped"]
    out[AT.stock_size] = piles.size(state["stock"])
    out[AT.routes_to_win] = state["routes"]
    out[AT.players] = state["players"]
    write_to_move(state, seat, out, AT.to_move)
    out[AT.turn + places_from(state, seat, state["turn"])] = 1
    for place in range(state["players"]):
        other = seat_after(state, seat, place)
        out[AT.hand_sizes + place] = count(state["hands"][other])
        out[AT.routes_left + place] = state["routes"] - state["scores"][other]
        write_bits(out, AT.spared + 6 * place, 6, int(state["spared"][other]))
        write_bits(out, AT.known + 24 * place, 24, kinds_in(state["known"][other]))
