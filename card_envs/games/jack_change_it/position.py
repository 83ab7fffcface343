"""Jack Change It as dicts: views and positions."""

from collections import Counter
from typing import Any

from card_envs.core import piles
from card_envs.core.bits import count, members
from card_envs.core.cards import CARDS, DECK, JACK, RANKS, SUITS, TWO, rank_of, suit_of, whole_rank
from card_envs.core.state import State
from card_envs.engine.french import pile_names, read_shedding_cards
from card_envs.engine.position import RANK_NAMES, SUIT_NAMES, PositionReader, as_bits, require
from card_envs.games.jack_change_it.rules import ACE_OF_HEARTS
from card_envs.text.words import View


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
    """The game's own keys of what a seat knows."""
    return {"stock_size": piles.size(state["stock"]), **_face_up(state)}


def write_position(state: State) -> dict[str, Any]:
    """The game's own keys of a position."""
    return {"stock": pile_names(state["stock"]), **_face_up(state)}


def read_position(state: State, position: PositionReader) -> None:
    """Fill a blank state from a position, or raise `ValueError`."""
    state["penalty"] = position.number("penalty", 0, 0, 52)
    state["not_in_suit"][: position.players] = position.counts("not_in_suit", 52, 4)
    read_shedding_cards(state, position, DECK, "discards", _misfits)
    state["discarded"] = piles.as_set(state["discards"])
    state["suit"] = position.name("suit", SUIT_NAMES, suit_of(piles.top(state["discards"])))
    state["direction"] = position.number("direction", 1, -1, 1)
    state["calling"] = position.flag("calling")
    for seat, ranks in enumerate(position.lists("missed_ranks", RANK_NAMES)):
        state["missed_ranks"][seat] = as_bits(ranks)
    _check(state)


def _misfits(state: State, hands: list[list[int]]) -> list[int]:
    """Each hand's cards too many: of a suit that it could not follow, and of twos."""
    twos = [sum(rank_of(card) == TWO for card in hand) for hand in hands]
    played = 0 if state["penalty"] % 2 else int(state["penalty"]) // 2  # an odd one is the ace's
    spare_twos = max(played + sum(twos) - 4, 0)
    misfits = []
    for hand, noted, held_twos in zip(hands, state["not_in_suit"].tolist(), twos, strict=False):
        suits = Counter() if state["voluntary_draw"] else Counter(map(suit_of, hand))
        against_memory = sum(max(held + noted[suit] - len(hand), 0) for suit, held in suits.items())
        misfits.append(against_memory + len(CARDS) * spare_twos * held_twos)  # rules come first
    return misfits


def _check(state: State) -> None:
    top, penalty = piles.top(state["discards"]), int(state["penalty"])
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
