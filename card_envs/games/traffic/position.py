"""Traffic as dicts: views and positions."""

from collections import Counter
from typing import Any

from card_envs.core import piles
from card_envs.core.bits import count, has, members
from card_envs.core.cards import RANKS, rank_of
from card_envs.core.state import State
from card_envs.engine.french import pile_names, read_shedding_cards
from card_envs.engine.names import Names
from card_envs.engine.position import PositionReader, as_bits, require
from card_envs.games.traffic import rules
from card_envs.text.words import View

_FLEX_NAMES = Names("flex card", rules.FLEX)
_DIRECTION_NAMES = Names("direction card", RANKS[:10])
_TURN_FLAGS = ("flipped", "drew", "played", "asking_flex")


def _ranks(pile: piles.Pile) -> list[str]:
    return [RANKS[rank] for rank in piles.listed(pile)]


def _face_up(state: State) -> dict[str, Any]:
    return {
        "flow": pile_names(state["flow"]),
        "direction_pile": _ranks(state["direction_pile"]),
        "flex": [rules.FLEX[flex] for flex in members(state["flex"])],
        **{key: bool(state[key]) for key in _TURN_FLAGS},
        "sitting_out": members(state["sitting_out"]),
        "ruled_out": state["ruled_out"][: state["players"]].tolist(),
    }


def view(state: State, seat: int) -> View:
    """The game's own keys of what a seat knows."""
    return {
        "stock_size": piles.size(state["stock"]),
        "direction": "up" if rules.going_up(state) else "down",
        **_face_up(state),
    }


def write_position(state: State) -> dict[str, Any]:
    """The game's own keys of a position."""
    return {
        "stock": pile_names(state["stock"]),
        "directions": _ranks(state["directions"]),
        **_face_up(state),
    }


def read_position(state: State, position: PositionReader) -> None:
    """Fill a blank state from a position, or raise `ValueError`."""
    state["ruled_out"][: position.players] = position.counts("ruled_out", 4, 13)
    read_shedding_cards(state, position, rules.deck(state), "flow", _misfits)
    state["flowed"] = piles.as_set(state["flow"])
    _read_directions(state, position)
    state["flex"] = as_bits(position.names("flex", _FLEX_NAMES))
    for key in _TURN_FLAGS:
        state[key] = position.flag(key)
    state["sitting_out"] = position.seats("sitting_out")
    _check(state)


def _misfits(state: State, hands: list[list[int]]) -> list[int]:
    """Each hand's cards too many, of the ranks that are ruled out for it."""
    return [
        sum(
            max(held + ruled_out[rank] - 4, 0) for rank, held in Counter(map(rank_of, hand)).items()
        )
        for hand, ruled_out in zip(hands, state["ruled_out"].tolist(), strict=False)
    ]


def _read_directions(state: State, position: PositionReader) -> None:
    face_down = position.names("directions", _DIRECTION_NAMES, hidden=True)
    face_up = position.names("direction_pile", _DIRECTION_NAMES)
    require(face_up, "direction_pile must hold at least one rank, from A to 10.")
    names = [f"the direction card {rank}" for rank in RANKS]
    rest = position.deal(range(10), names, face_down, face_up)
    piles.fill_over(state, state["directions"], rest, face_down)
    piles.fill(state["direction_pile"], face_up)
    state["face_down"] = piles.as_set(state["directions"])


def _check(state: State) -> None:
    flex = state["flex"]
    require(state["joker"] or not has(flex, rules.SKIP), "flex has the joker, but joker is off.")
    for seat, hand in enumerate(state["hands"]):
        require(
            not state["hand_limit"] or count(hand) <= rules.HAND_LIMIT,
            f"seat {seat} holds {count(hand)} cards, but with hand_limit 7 is the most.",
        )
    if state["played"] and not state["winners"]:
        runs = has(flex, rules.SETS) or has(flex, rules.SEQUENCES)
        require(runs, "played needs the jack or the queen in flex: else a play ends a turn.")
    if state["asking_flex"]:
        require(rules.hidden_flex(state), "asking_flex needs a flex card that is still face down.")
        require(not state["played"], "asking_flex can't follow played: a draw comes before a play.")
