"""From a state to its position and views, and from a position back to a state."""

import copy
from collections.abc import Mapping
from typing import Any

from card_envs.core import streams
from card_envs.core.bits import members
from card_envs.core.chance import mix, reseed
from card_envs.core.driving import update_legal
from card_envs.core.state import State, is_over, legal_count
from card_envs.engine.checks import shown, whole_number
from card_envs.engine.game import Game, States
from card_envs.engine.options import Rules
from card_envs.engine.position import PositionReader, as_list, require
from card_envs.engine.registry import find_game
from card_envs.text.words import View


def _public(game: Game, rules: Rules, state: State) -> dict[str, Any]:
    return {
        "game": game.name,
        "version": game.version,
        "rules": copy.deepcopy(rules),
        "seat": int(state["seat"]),
        "steps": int(state["steps"]),
        "winners": members(state["winners"]),
    }


def write_view(game: Game, rules: Rules, state: State, seat: int) -> View:
    """What a seat knows, as a dict."""
    hands = game.hands(state)
    return {
        **_public(game, rules, state),
        "done": is_over(state),
        "observer": seat,
        "hand": hands[seat],
        "hand_sizes": [len(hand) for hand in hands],
        **game.view(state, seat),
    }


def write_position(game: Game, rules: Rules, state: State) -> dict[str, Any]:
    """The whole game, as a dict."""
    return {**_public(game, rules, state), "hands": game.hands(state), **game.write_position(state)}


def read_position(position: object, seed: int) -> tuple[Game, Rules, States]:
    """The game, rules and state that a position stands for. Raises `ValueError` with the cause."""
    if not isinstance(position, Mapping):
        raise ValueError(f"A position is a dict, not {shown(position)}.")
    try:
        game, rules = _read_game(position)
        return game, rules, _read_state(game, rules, position, seed)
    except ValueError as error:
        raise ValueError(f"Impossible position: {error}") from None


def _read_game(position: Mapping[str, Any]) -> tuple[Game, Rules]:
    for key in ("game", "hands"):
        require(position.get(key) is not None, f"the key {key!r} is missing.")
    game = find_game(position["game"])
    if position.get("version") is not None:
        version = whole_number("version", position["version"], 0, 999_999)
        game = find_game(f"{game.name}-v{version}")
    given = {} if position.get("rules") is None else position["rules"]
    require(isinstance(given, Mapping), f"rules must be a dict, not {shown(given)}.")
    hands = len(as_list("hands", position["hands"]))
    rules = game.rules({"players": hands, **given})
    require(rules["players"] == hands, f"there are {hands} hands for {rules['players']} players.")
    return game, rules


def _read_state(game: Game, rules: Rules, position: Mapping[str, Any], seed: int) -> States:
    states = game.blank(rules)
    hidden_seed = mix(seed, streams.HIDDEN_CARDS)  # for the cards that the position doesn't name
    state, reader = states[0], PositionReader(position, rules["players"], hidden_seed)
    state["seat"] = reader.seat("seat", 0)
    state["steps"] = reader.number("steps", 0, 0, rules["max_steps"])
    state["winners"] = reader.seats("winners")
    reseed(state, hidden_seed)
    game.read_position(state, reader)
    reader.refuse_unknown_keys()
    reseed(state, seed)  # so the whole position and the same seed give the same game
    update_legal(state, game.allow_actions)
    require(is_over(state) or legal_count(state), f"seat {state['seat']} has no legal action.")
    return states
