"""What the suite plays. Papers cite it by name, so any change to it needs a new name."""

from collections.abc import Iterator
from typing import Any, NamedTuple

SUITE = "cards-v1"
MAIN, RULES, HELD_OUT = TRACKS = "main", "rules", "held-out"
SIZES = {"full": 18_000, "quick": 1_800, "small": 240, "tiny": 48}
"""Games in each cell. Every table's size divides them."""

_HEURISTIC, _OLD, _NEW = "heuristic-v1", "ppo-v1", "ppo-v2"
_CAUTIOUS, _GREEDY, _LONER = "cautious-v1", "greedy-v1", "loner-v1"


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


def _setups(
    game: str,
    tables: tuple[int, int],
    rules: tuple[dict[str, Any], dict[str, Any]],
    styles: tuple[str, ...] = (_CAUTIOUS, _GREEDY),
) -> Iterator[Setup]:
    def table(track: str, players: int, *opponents: str, **options: Any) -> Setup:
        return Setup(game, track, (opponents * players)[: players - 1], options)

    small, large = tables
    for players in tables:
        yield table(MAIN, players, _HEURISTIC)
        yield table(MAIN, players, _NEW)
    yield table(MAIN, large, _HEURISTIC, _OLD, _NEW)
    for players, options in zip(tables, rules, strict=True):
        yield table(RULES, players, _HEURISTIC, **options)
    for style in styles:
        yield table(HELD_OUT, small, style)
    yield table(HELD_OUT, large, *styles)


_HOUSE_RULES = {"wild_jacks": True, "voluntary_draw": True, "must_answer": True}
_VARIATIONS = {
    "joker": True,
    "peek": True,
    "opening_flex": True,
    "misplay_penalty": True,
    "hand_limit": False,
}
SETUPS = (
    *_setups("jack_change_it-v0", (2, 4), (_HOUSE_RULES, _HOUSE_RULES)),
    *_setups("traffic-v0", (2, 4), (_VARIATIONS, _VARIATIONS)),
    *_setups("truckin-v0", (2, 4), ({"routes": 1}, {"routes": 10})),
    *_setups(
        "trading_poker-v0",
        (4, 6),
        ({"target_points": 3}, {"wash": False}),
        (_CAUTIOUS, _GREEDY, _LONER),
    ),
)
GAMES = tuple(dict.fromkeys(setup.game for setup in SETUPS))


def table_sizes(game: str) -> tuple[int, ...]:
    """A game's small table and its large one."""
    return tuple(sorted({setup.players for setup in SETUPS if setup.game == game}))
