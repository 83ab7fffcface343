"""What careful Trading Poker players remember of a round. None of it affects the rules.

`wanted`, `offered`, `refused` and `received` count cards by seat and suit, and are public.
`given[seat, other]` is private to `seat`: the cards that it gave to `other`, or, where the two are
the same, to the pile.
"""

from typing import Any

import numpy as np

from card_envs.core.compiler.jit import compiled
from card_envs.core.state import Field, State
from card_envs.games.trading_poker.hands import HELD

TALLIES = ("wanted", "offered", "refused", "received")
MOST = 20  # where a tally stops


def fields(seats: int) -> list[Field]:
    tallies: list[Field] = [(name, np.int8, (seats, 4)) for name in TALLIES]
    return [*tallies, ("given", np.int64, (seats, seats))]


@compiled
def clear(state: State) -> None:
    for seat in range(state["players"]):
        forget_talk(state, seat)
        for other in range(state["players"]):
            state["given"][seat, other] = 0


@compiled
def forget_talk(state: State, seat: int) -> None:
    for suit in range(4):
        state["wanted"][seat, suit] = state["offered"][seat, suit] = 0
        state["refused"][seat, suit] = state["received"][seat, suit] = 0


@compiled
def tally(counts: Any, suit: int, change: int) -> None:
    counts[suit] = max(0, min(int(counts[suit]) + change, MOST))


@compiled
def note_proposal(state: State, seat: int, wanted: Any, offered: Any) -> None:
    for suit in range(4):
        tally(state["wanted"][seat], suit, int(wanted[suit]))
        tally(state["offered"][seat], suit, int(offered[suit]))


@compiled
def note_refusal(state: State, seat: int, asked: Any) -> None:
    for suit in range(4):
        tally(state["refused"][seat], suit, 1 if asked[suit] else 0)


@compiled
def note_trade(state: State) -> None:
    note_side(state, state["turn"], state["partner"], 0)
    note_side(state, state["partner"], state["turn"], 1)


@compiled
def note_side(state: State, seat: int, other: int, side: int) -> None:
    for suit in range(4):
        gave, got = int(state["terms"][side, suit]), int(state["terms"][1 - side, suit])
        tally(state["received"][seat], suit, -gave)
        tally(state["received"][seat], suit, got)
        if got:
            state["refused"][seat, suit] = 0
    note_arrivals(state, seat, state["aside"][1 - side, HELD])
    state["given"][seat, other] |= state["aside"][side, HELD]


@compiled
def note_arrivals(state: State, seat: int, cards: int) -> None:
    """Forget where a seat sent the cards that have come back to it."""
    for other in range(state["players"]):
        state["given"][seat, other] &= ~cards


@compiled
def note_pile_trade(state: State, seat: int, cards: int) -> None:
    for suit in range(4):
        state["refused"][seat, suit] = 0
    note_arrivals(state, seat, state["hands"][seat, HELD])
    state["given"][seat, seat] |= cards


@compiled
def note_wash(state: State, seat: int, old: int) -> None:
    forget_talk(state, seat)
    for other in range(state["players"]):
        if other != seat:
            state["given"][other, seat] = 0
    state["given"][seat, seat] |= old
    note_arrivals(state, seat, state["hands"][seat, HELD])
