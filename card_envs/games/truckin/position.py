"""Truckin as dicts: views and positions."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from card_envs.core import piles
from card_envs.core.bits import count, lowest, members
from card_envs.core.state import State, seat_after
from card_envs.engine.hidden_cards import HIDDEN
from card_envs.engine.names import Names
from card_envs.engine.position import PositionReader, as_bits, left_over, require
from card_envs.games.truckin import rules
from card_envs.games.truckin.cards import (
    CARDS,
    KINDS,
    both_copies,
    kind_of,
    kinds_in,
    melds_in,
    suit_of,
    whole_suit,
)
from card_envs.text.words import View

_CARD_NAMES = Names("card", (*CARDS, *KINDS))  # from 48 up: a kind, its copy left open
_PHASE_NAMES = Names("phase", rules.PHASES)
_NUMBER_NAMES = Names("number", "123456")


def _names(cards: Iterable[int]) -> list[str]:
    return [CARDS[card] for card in cards]


def _sorted_names(cards: int) -> list[str]:
    return _names(sorted(members(cards), key=kind_of))


def hands(state: State) -> list[list[str]]:
    """The names of each seat's cards."""
    return [_sorted_names(hand) for hand in state["hands"][: state["players"]]]


def _face_up(state: State) -> dict[str, Any]:
    seats = range(state["players"])
    return {
        "discards": _names(piles.listed(state["discards"])),
        "routes": [int(state["scores"][seat]) for seat in seats],
        "turn": int(state["turn"]),
        "phase": rules.PHASES[state["phase"]],
        "meld": _sorted_names(state["meld"]),
        "swapped": int(state["swapped"]),
        "known": [[KINDS[k] for k in members(kinds_in(state["known"][seat]))] for seat in seats],
        "spared": [[number + 1 for number in members(state["spared"][seat])] for seat in seats],
    }


def view(state: State, seat: int) -> View:
    """The game's own keys of what a seat knows."""
    return {"stock_size": piles.size(state["stock"]), **_face_up(state)}


def write_position(state: State) -> dict[str, Any]:
    """The game's own keys of a position."""
    return {"stock": _names(piles.listed(state["stock"])), **_face_up(state)}


def read_position(state: State, position: PositionReader) -> None:
    """Fill a blank state from a position, or raise `ValueError`."""
    state["swapped"] = position.number("swapped", 0, 0, rules.SWAP - 1)
    known = [set(map(kind_of, cards)) for cards in position.lists("known", _CARD_NAMES)]
    _read_cards(state, position, known)
    state["scores"][: position.players] = position.counts("routes", int(state["routes"]))
    state["phase"] = position.name("phase", _PHASE_NAMES, rules.TRUCK_STOP)
    blocking = state["phase"] == rules.SMOKEY_SEZ
    melder = seat_after(state, int(state["seat"]), -1 if blocking else 0)
    state["turn"] = position.seat("turn", int(melder))
    for seat, numbers in enumerate(position.lists("spared", _NUMBER_NAMES)):
        state["spared"][seat] = as_bits(numbers)
    for seat, kinds in enumerate(known):
        for kind in kinds:
            held = state["hands"][seat] & both_copies(1 << kind)
            require(held, f"seat {seat} is known to hold {KINDS[kind]}, but does not.")
            state["known"][seat] |= 1 << lowest(held)

    arrived = [seat for seat, score in enumerate(state["scores"]) if score == state["routes"]]
    require(len(arrived) <= 1, f"seats {arrived} have all their routes, but only one can win.")
    winners = members(state["winners"])
    require(winners == arrived, f"winners is {winners}, but seats {arrived} have all the routes.")
    _check_truck_stop(state)
    if not winners:
        require(state["turn"] == melder, f"in this phase, with this seat, turn must be {melder}.")
        _check_phase(state)


def _read_cards(state: State, position: PositionReader, known: list[set[int]]) -> None:
    stock = position.names("stock", _CARD_NAMES, hidden=True)
    discards, meld = position.names("discards", _CARD_NAMES), position.names("meld", _CARD_NAMES)
    held = position.lists("hands", _CARD_NAMES, hidden=True)
    _choose_copies([stock, discards, meld, *held])
    misfits = partial(_misfits, state, held, known, discards)
    free = position.deal(range(48), CARDS, *held, stock, discards, meld, misfits=misfits)
    piles.fill_over(state, state["stock"], free, stock)
    piles.fill(state["discards"], discards)
    state["discarded"], state["meld"] = as_bits(discards), as_bits(meld)
    state["hands"][: len(held)] = [as_bits(hand) for hand in held]


def _choose_copies(places: list[list[int]]) -> None:
    """Make each card that was written without its letter the first copy that is free."""
    named = [card for place in places for card in place if card != HIDDEN]
    left_over([*range(24)] * 2, KINDS, map(kind_of, named))
    free = left_over(range(48), CARDS, (card for card in named if card < 48))
    for place in places:
        for at, card in enumerate(place):
            if card >= 48:
                place[at] = next(copy for copy in free if kind_of(copy) == kind_of(card))
                free.remove(place[at])


def _misfits(
    state: State, hands: list[list[int]], known: list[set[int]], discards: list[int]
) -> list[int]:
    """The cards that each hand lacks: its known ones, and those that finish its Truck Stop."""
    lacking = [
        len(kinds - set(map(kind_of, hand))) for hand, kinds in zip(hands, known, strict=True)
    ]
    if state["swapped"] and discards:
        held = sum(suit_of(card) == suit_of(discards[-1]) for card in hands[state["seat"]])
        lacking[state["seat"]] += max(rules.SWAP - int(state["swapped"]) - held, 0)
    return lacking


def _check_truck_stop(state: State) -> None:
    swapped = int(state["swapped"])
    if not swapped:
        return
    require(state["phase"] == rules.TRUCK_STOP, "swapped must be 0 outside the truck_stop phase.")
    gone = piles.listed(state["discards"])[-swapped:]
    require(
        len(gone) == swapped and len(set(map(suit_of, gone))) == 1,
        f"swapped is {swapped}, so the discards must end with that many cards of one suit.",
    )
    held = count(state["hands"][state["turn"]] & whole_suit(rules.swap_suit(state)))
    require(held + swapped >= rules.SWAP, "the seat lacks the cards to finish its Truck Stop.")


def _check_phase(state: State) -> None:
    if state["phase"] == rules.SMOKEY_SEZ:
        valid = count(state["meld"]) == 3 and melds_in(kinds_in(state["meld"]))
        require(valid, f"smokey_sez needs a valid meld, not {_sorted_names(state['meld'])}.")
    else:
        require(not state["meld"], "meld must be empty outside the smokey_sez phase.")
    if state["phase"] == rules.TRUCK_SCALES:
        require(
            count(state["hands"][state["turn"]]) > rules.HAND_LIMIT,
            "truck_scales needs a hand of more than seven cards, or there is no legal action.",
        )
