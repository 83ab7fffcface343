"""What a seat knows in Trading Poker, as an array."""

from typing import Any

from card_envs.core import piles
from card_envs.core.bits import has, write_bits, write_counts
from card_envs.core.cards import ranks_in_suit
from card_envs.core.compiler.jit import compiled
from card_envs.core.layout import Layout, Segment
from card_envs.core.rows import write_row
from card_envs.core.seating import seat_segments, write_to_move
from card_envs.core.state import State, places_from, seat_after
from card_envs.games.trading_poker import hands
from card_envs.games.trading_poker.hands import HELD, SPARE
from card_envs.games.trading_poker.memory import MOST
from card_envs.games.trading_poker.rules import ASKER, MOST_POINTS, NOBODY, PARTNER, SEATS

SUIT, SEAT = {"suit": 4}, {"seat": SEATS}
CARD, TALLY = {**SUIT, "rank": 13}, {**SEAT, **SUIT}
LAYOUT = Layout(
    Segment("hand", CARD, 2, "my cards"),
    Segment("aside", CARD, 2, "the cards that I have set aside"),
    Segment("hand_suits", SUIT, 26, "my cards of each suit"),
    Segment("best_runs", SUIT, 5, "the most cards that my hand has of one straight in each suit"),
    Segment("outs", SUIT, 13, "how many ranks would lengthen that run"),
    Segment("phase", {"phase": 5}, 1, "choose, pile, terms, answer, give"),
    Segment(
        "terms",
        {"side": 2, **SUIT},
        5,
        "what I give, then what I get; to an onlooker, what the seat on turn gives and gets",
    ),
    Segment("aside_sizes", {"side": 2}, 104, "cards set aside, with the sides in the same order"),
    Segment("countered", {}, 1, "the partner has countered"),
    Segment("pile_size", {}, 104, "cards in the pile"),
    Segment("wash", {}, 1, "the option"),
    Segment("target_points", {}, MOST_POINTS, "the option"),
    *seat_segments(SEATS, 104),
    Segment("turn", SEAT, 1, "whose turn it is"),
    Segment("partner", SEAT, 1, "its partner in the talk"),
    Segment("opener", SEAT, 1, "who opened this round"),
    Segment("one_away", SEAT, 1, "seats declared one away"),
    Segment("washed", SEAT, 1, "seats that have used their wash"),
    Segment("dealt_made", SEAT, 1, "seats whose deal was made, and so was washed"),
    Segment("points", SEAT, MOST_POINTS + 1, "each seat's points"),
    Segment("wanted", TALLY, MOST, "cards that a seat has asked for, since the deal or its wash"),
    Segment("offered", TALLY, MOST, "cards that it has offered"),
    Segment("refused", TALLY, MOST, "times that it would not give a suit, since it last got any"),
    Segment("received", TALLY, MOST, "cards that it got from other seats, less those it gave them"),
    Segment(
        "given",
        {**SEAT, **CARD},
        1,
        "cards that I gave to each seat, and have not had back; my own row is for the pile",
    ),
)
AT = LAYOUT.at


@compiled
def observe(state: State, seat: int, out: Any) -> None:
    hand = state["hands"][seat]
    write_counts(out, AT.hand, 52, (hand[HELD], hand[SPARE]))
    for suit in range(4):
        out[AT.hand_suits + suit] = hands.suit_size(hand, suit)
        out[AT.best_runs + suit] = hands.best_run_in_suit(hand[HELD], suit)
        out[AT.outs + suit] = hands.OUTS[ranks_in_suit(hand[HELD], suit)]
    observe_turn(state, seat, out)
    out[AT.pile_size] = piles.size(state["pile"])
    out[AT.wash] = state["wash"]
    out[AT.target_points] = state["target_points"]
    out[AT.players] = state["players"]
    out[AT.opener + places_from(state, seat, state["opener"])] = 1
    for place in range(state["players"]):
        other = seat_after(state, seat, place)
        out[AT.hand_sizes + place] = hands.size(state["hands"][other])
        out[AT.one_away + place] = has(state["one_away"], other)
        out[AT.washed + place] = has(state["washed"], other)
        out[AT.dealt_made + place] = has(state["dealt_made"], other)
        out[AT.points + place] = state["points"][other]
        write_row(out, AT.wanted + 4 * place, state["wanted"][other])
        write_row(out, AT.offered + 4 * place, state["offered"][other])
        write_row(out, AT.refused + 4 * place, state["refused"][other])
        write_row(out, AT.received + 4 * place, state["received"][other])
        write_bits(out, AT.given + 52 * place, 52, state["given"][seat, other])


@compiled
def observe_turn(state: State, seat: int, out: Any) -> None:
    mine = PARTNER if seat == state["partner"] else ASKER
    if seat == state["turn"] or seat == state["partner"]:
        write_counts(out, AT.aside, 52, (state["aside"][mine, HELD], state["aside"][mine, SPARE]))
    for place in range(2):
        write_row(out, AT.terms + 4 * place, state["terms"][mine ^ place])
        out[AT.aside_sizes + place] = hands.size(state["aside"][mine ^ place])
    out[AT.phase + state["phase"]] = 1
    out[AT.countered] = state["countered"]
    write_to_move(state, seat, out, AT.to_move)
    out[AT.turn + places_from(state, seat, state["turn"])] = 1
    if state["partner"] != NOBODY:
        out[AT.partner + places_from(state, seat, state["partner"])] = 1
