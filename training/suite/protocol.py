"""What the suites play. Papers cite one by name, so any change to it needs a new name."""

from collections.abc import Iterator
from typing import Any, NamedTuple

SUITE = "cards-v2"
"""The default."""
MAIN, RULES, HELD_OUT = TRACKS = "main", "rules", "held-out"
SIZES = {"full": 18_000, "quick": 1_800, "small": 240, "tiny": 48}
"""Games in each cell. Every table's size divides them."""

_HOUSE_RULES = {"wild_jacks": True, "voluntary_draw": True, "must_answer": True}
_VARIATIONS = {
    "joker": True,
    "peek": True,
    "opening_flex": True,
    "misplay_penalty": True,
    "hand_limit": False,
}
_TABLES: dict[str, dict[int, dict[str, Any]]] = {
    "jack_change_it-v0": {2: _HOUSE_RULES, 4: _HOUSE_RULES},
    "traffic-v0": {2: _VARIATIONS, 4: _VARIATIONS},
    "truckin-v0": {2: {"routes": 1}, 4: {"routes": 10}},
    "trading_poker-v0": {4: {"target_points": 3}, 6: {"wash": False}},
}
"""Each game's small table and its large one, with their options on the rules track."""
GAMES = tuple(_TABLES)
_HEURISTIC = "heuristic-v1"


class Setup(NamedTuple):
    """One cell's table."""

    game: str
    track: str
    opponents: tuple[str, ...]
    """The opponent in each other seat, starting from the agent's left."""
    rules: dict[str, Any]

    @property
    def players(self) -> int:
        """The seats at the table."""
        return len(self.opponents) + 1


class Suite(NamedTuple):
    """A suite's cells, and whether a mixed table's deals take turns at every order of its seats."""

    setups: tuple[Setup, ...]
    every_order: bool


def table_sizes(game: str) -> tuple[int, ...]:
    """A game's small table and its large one."""
    return tuple(_TABLES[game])


def _setups(game: str, networks: tuple[str, str], held_out: tuple[str, ...]) -> Iterator[Setup]:
    """A game's cells. The second of the networks is the one to beat."""

    def table(track: str, players: int, *opponents: str, **options: Any) -> Setup:
        return Setup(game, track, (opponents * players)[: players - 1], options)

    small, large = _TABLES[game]
    for players in small, large:
        yield table(MAIN, players, _HEURISTIC)
        yield table(MAIN, players, networks[1])
    yield table(MAIN, large, _HEURISTIC, *networks)
    for players, options in _TABLES[game].items():
        yield table(RULES, players, _HEURISTIC, **options)
    for name in held_out:
        yield table(HELD_OUT, small, name)
    yield table(HELD_OUT, large, *held_out)


def _first(game: str) -> Iterator[Setup]:
    loner = ("loner-v1",) if game == "trading_poker-v0" else ()
    return _setups(game, ("ppo-v1", "ppo-v2"), ("cautious-v1", "greedy-v1", *loner))


def _second(game: str) -> Iterator[Setup]:
    networks = ("ppo-v3", "ppo-v2") if game == "trading_poker-v0" else ("ppo-v2", "ppo-v3")
    return _setups(game, networks, ("ppo-sibling-v1", "qv-learning-v1", "ppo-exploiter-v1"))


SUITES = {
    "cards-v1": Suite(tuple(each for game in GAMES for each in _first(game)), every_order=False),
    "cards-v2": Suite(tuple(each for game in GAMES for each in _second(game)), every_order=True),
}
