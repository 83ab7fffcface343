"""Trading Poker as dicts: views and positions."""

from typing import Any

import numpy as np

from card_envs.core import piles
from card_envs.core.bits import has, members
from card_envs.core.cards import CARDS, SUITS
from card_envs.core.state import State
from card_envs.engine.french import card_names, pile_names
from card_envs.engine.hidden_cards import HIDDEN
from card_envs.engine.names import Names
from card_envs.engine.position import (
    CARD_NAMES,
    SUIT_NAMES,
    PositionReader,
    as_bits,
    as_list,
    numbered,
    require,
)
from card_envs.games.trading_poker import hands, memory, rules
from card_envs.games.trading_poker.public_facts import PublicFacts
from card_envs.games.trading_poker.validation import check_position, declarations
from card_envs.text.words import View

_PHASE_NAMES = Names("phase", rules.PHASES)


def _names(hand: hands.Hand) -> list[str]:
    return card_names(sorted(members(hand[hands.HELD]) + members(hand[hands.SPARE])))


def all_hands(state: State) -> list[list[str]]:
    """The names of each seat's cards."""
    return [_names(hand) for hand in state["hands"][: state["players"]]]


def _given(state: State, seat: int) -> list[list[str]]:
    return [card_names(members(cards)) for cards in state["given"][seat, : state["players"]]]


def _spoken(state: State) -> dict[str, Any]:
    players = state["players"]
    return {
        "turn": int(state["turn"]),
        "phase": rules.PHASES[state["phase"]],
        "partner": None if state["partner"] == rules.NOBODY else int(state["partner"]),
        "terms": [np.repeat(SUITS, side).tolist() for side in state["terms"]],
        "countered": bool(state["countered"]),
        "washed": members(state["washed"]),
        "dealt_made": members(state["dealt_made"]),
        "one_away": members(state["one_away"]),
        "points": state["points"][:players].tolist(),
        "opener": int(state["opener"]),
        **{name: state[name][:players].tolist() for name in memory.TALLIES},
    }


def view(state: State, seat: int) -> View:
    """The game's own keys of what a seat knows."""
    trading = seat in (state["turn"], state["partner"])
    return {
        "pile_size": piles.size(state["pile"]),
        "aside": _names(state["aside"][rules.side_of(state, seat)]) if trading else [],
        "aside_sizes": [hands.size(aside) for aside in state["aside"]],
        **_spoken(state),
        "given": _given(state, seat),
    }


def write_position(state: State) -> dict[str, Any]:
    """The game's own keys of a position."""
    return {
        "pile": pile_names(state["pile"]),
        "aside": [_names(aside) for aside in state["aside"]],
        **_spoken(state),
        "given": [_given(state, seat) for seat in range(state["players"])],
    }


def read_position(state: State, position: PositionReader) -> None:
    """Fill a blank state from a position, or raise `ValueError`."""
    state["turn"] = position.seat("turn", int(state["seat"]))
    state["phase"] = position.name("phase", _PHASE_NAMES, rules.CHOOSING)
    in_talk = position.get("partner") is not None
    state["partner"] = position.seat("partner", 0) if in_talk else rules.NOBODY
    for side, suits in enumerate(position.lists("terms", SUIT_NAMES, 2)):
        require(len(suits) <= rules.MOST_A_SIDE, f"a side gives 5 cards at most, not {len(suits)}.")
        state["terms"][side] = [suits.count(suit) for suit in range(4)]
    state["countered"] = position.flag("countered")
    state["washed"] = position.seats("washed")
    state["dealt_made"] = position.seats("dealt_made")
    state["opener"] = position.seat("opener", 0)
    state["points"][: position.players] = position.counts("points", state["target_points"] + 1)
    state["one_away"] = stated = position.seats("one_away")
    _read_cards(state, position)
    _read_memory(state, position)
    check_position(state)
    state["one_away"] = declared = declarations(state)
    if position.get("one_away") is not None:
        require(stated == declared, f"one_away must be {members(declared)} for these hands.")


def _read_cards(state: State, position: PositionReader) -> None:
    held = position.lists("hands", CARD_NAMES, hidden=True)
    aside = position.lists("aside", CARD_NAMES, 2, hidden=True)
    pile = position.names("pile", CARD_NAMES, hidden=True)
    deck, facts = [*range(52)] * rules.decks(state), PublicFacts(state, held, aside)
    rest = position.deal(deck, CARDS, *held, *aside, pile, misfits=facts.misfits)
    piles.fill_over(state, state["pile"], rest, pile)
    for field, lists in (("hands", held), ("aside", aside)):
        for hand, cards in zip(state[field], lists, strict=False):
            for card in cards:
                hands.add(hand, card)


def _read_memory(state: State, position: PositionReader) -> None:
    players = position.players
    for name in memory.TALLIES:
        state[name][:players] = position.counts(name, memory.MOST, 4)
    given = as_list("given", position.get("given", [[[]] * players] * players), players)
    for seat, row in enumerate(given):
        for other, cards in enumerate(as_list(f"given[{seat}]", row, players)):
            state["given"][seat, other] = _read_given(state, position, seat, other, cards)


def _read_given(
    state: State, position: PositionReader, seat: int, other: int, value: object
) -> int:
    """The cards that a seat gave. For a "?", one that lies where they went comes first."""
    what = f"given[{seat}][{other}]"
    cards = numbered(what, value, CARD_NAMES, hidden=True)
    if HIDDEN not in cards:
        return as_bits(cards)
    named, wanted = set(cards) - {HIDDEN}, cards.count(HIDDEN)
    left = position.dealer.shuffled([card for card in range(52) if card not in named])
    require(wanted <= len(left), f'{what} has {wanted} "?", but only {len(left)} cards are left.')
    held = state["hands"][:, hands.HELD].tolist()
    there = piles.as_set(state["pile"]) if other == seat else held[other]
    left.sort(key=lambda card: (has(held[seat], card), not has(there, card)))
    return as_bits([*named, *left[:wanted]])
