"""Jack Change It as dicts: views and positions."""

from typing import Any

from card_envs.core import piles
from card_envs.core.bits import count, members
from card_envs.core.cards import CARDS, DECK, JACK, RANKS, SUITS, TWO, rank_of, suit_of, whole_rank
from card_envs.core.state import State
from card_envs.engine.french import pile_names, read_shedding_cards
from card_envs.engine.game import View
from card_envs.engine.position import RANK_NAMES, SUIT_NAMES, PositionReader, as_bits, require
from card_envs.games.jack_change_it.rules import ACE_OF_HEARTS


def _face_up(state: State) -> dict[str, Any]:
    players = state["players"]
    return {
        "discards": pile_names(state["discards"]),
        "suit": SUITS[state["suit"]],
        "direction": int(state["direction"]),
        "penalty": int(state["penalty"]),
        "calling": bool(state["calling"]),
        "not_in_suit": state["not_in_suit"][:players].tolist(),
        "missed_ranks": [
            [RANKS[rank] for rank in members(ranks)] for ranks in state["missed_ranks"][:players]
        ],
    }


def view(state: State, seat: int) -> View:
    return {"stock_size": piles.size(state["stock"]), **_face_up(state)}


def write_position(state: State) -> dict[str, Any]:
    return {"stock": pile_names(state["stock"]), **_face_up(state)}


def read_position(state: State, position: PositionReader) -> None:
    read_shedding_cards(state, position, deck=DECK, face_up="discards")
    top = piles.top(state["discards"])
    state["discarded"] = piles.as_set(state["discards"])
    state["suit"] = position.name("suit", SUIT_NAMES, suit_of(top))
    state["direction"] = position.number("direction", 1, -1, 1)
    state["penalty"] = penalty = position.number("penalty", 0, 0, 52)
    state["calling"] = position.flag("calling")
    state["not_in_suit"][: position.players] = position.counts("not_in_suit", 52, 4)
    for seat, ranks in enumerate(position.lists("missed_ranks", RANK_NAMES)):
        state["missed_ranks"][seat] = as_bits(ranks)

    for seat, hand in enumerate(state["hands"]):
        noted, held = state["not_in_suit"][seat].max(), count(hand)
        require(noted <= held, f"not_in_suit counts {noted} cards of seat {seat}, who has {held}.")
    require(state["direction"], "direction must be 1 or -1, not 0.")
    if rank_of(top) != JACK:
        require(not state["calling"], f"calling needs a jack on the discards, not {CARDS[top]}.")
        require(state["suit"] == suit_of(top), f"a suit is called on a jack, not on {CARDS[top]}.")
    possible = (5, 7) if top == ACE_OF_HEARTS else (2, 4, 6, 8) if rank_of(top) == TWO else ()
    require(
        penalty in (0, *possible),
        f"the penalty on {CARDS[top]} is one of {[0, *possible]}, not {penalty}.",
    )
    if rank_of(top) == TWO:
        played, held = penalty // 2, sum(count(hand & whole_rank(TWO)) for hand in state["hands"])
        require(
            played + held <= 4,
            f"a penalty of {penalty} takes {played} twos, but the hands hold {held} of the four.",
        )
