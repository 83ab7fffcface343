"""What one seat has seen and done, found by replaying a table's actions."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from card_envs.engine.game import Game, States
from card_envs.engine.moves import Events, in_blocks, move_type, read_events
from card_envs.engine.options import Rules
from card_envs.engine.snapshots import write_view


class Leg(NamedTuple):
    """A state and the actions played from it. Each resample starts a new leg."""

    states: States
    actions: Sequence[int]
    movers: Sequence[int] = ()


class Digest(NamedTuple):
    """A history's hash after `played` of a table's actions, and the state there, to go on from."""

    value: bytes
    played: int
    states: States


def copied(states: States) -> States:
    """A copy made as bytes. NumPy's own goes field by field, and is many times slower."""
    return np.frombuffer(bytearray(states.tobytes()), states.dtype)


def _witnessed(game: Game, seat: int, legs: Sequence[Leg]) -> Iterator[tuple[int, str, States]]:
    """Each action's mover, its name as the seat learns it, and the state after it."""
    for leg in legs:
        states = copied(leg.states)
        for action in leg.actions:
            mover, name = int(states["seat"][0]), game.actions[action]
            game.kernels.play(states, action)
            yield mover, name if mover == seat else game.public_action(name), states


def history(
    game: Game, rules: Rules, seat: int, legs: Sequence[Leg], last: int | None = None
) -> list[dict[str, Any]]:
    """`Table.history`. With `last`, it has only so many actions, and the entry before them."""
    skipped = 0 if last is None else max(0, sum(len(leg.actions) for leg in legs) - last)
    moments = chain([(None, None, legs[0].states)], _witnessed(game, seat, legs))
    return [
        {"seat": mover, "action": action, "view": write_view(game, rules, states[0], seat)}
        for mover, action, states in islice(moments, skipped, None)
    ]


def events(game: Game, players: int, seat: int, legs: Sequence[Leg], length: int) -> Events:
    """The last moves as a seat saw them, as `Table.events` gives them."""
    movers = [mover for leg in legs for mover in leg.movers[-length:]]
    actions = [action for leg in legs for action in leg.actions[-length:]]
    moves = in_blocks(movers, actions)[:, None].astype(move_type(len(game.actions)))
    reader = {"rows": [0], "ends": [len(actions)], "seats": [seat], "players": [players]}
    found: Events = read_events(moves, **reader, public=game.public_events, length=length)[0]
    return found


def digest(game: Game, seat: int, legs: Sequence[Leg], before: bytes | None = None) -> bytes:
    """A hash chained over observations, which unlike views leave out what is for the eye only."""
    observation, mask = np.empty(game.layout.size, np.int8), np.empty(len(game.actions), np.int8)

    def link(value: bytes, event: str, states: States) -> bytes:
        game.kernels.observe(states, seat, observation, mask)
        seen = value + event.encode() + observation.tobytes()
        return hashlib.blake2b(seen, digest_size=16).digest()

    value = before or link(b"", f"{game.id} {seat}", copied(legs[0].states))
    for mover, action, states in _witnessed(game, seat, legs):
        value = link(value, f"{mover} {action}", states)
    return value
