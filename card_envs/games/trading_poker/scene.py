"""Trading Poker on the table: the pile, the terms of a talk, and who is one away."""

from typing import Any

from card_envs.drawing.cards import SMALL_HEIGHT, SMALL_WIDTH, back, blank
from card_envs.drawing.colours import GOLD, PALE, WHITE
from card_envs.drawing.french import FRENCH, suit_symbol
from card_envs.drawing.furniture import Furniture, Seat, heading, panel, spread, stack
from card_envs.drawing.lettering import label
from card_envs.drawing.shapes import Placed, Sprite, cached, centred, moved
from card_envs.games.trading_poker.text import stage
from card_envs.text.plain import counted
from card_envs.text.words import View

_PANEL_WIDTH, _PANEL_HEIGHT = 380, 204
_CENTRE = _PANEL_WIDTH / 2


def furnish(view: View, position: dict[str, Any] | None) -> Furniture:
    """The middle of the table, and the seats' plates."""
    aside = position["aside"] if position else _aside_as_seen(view)
    if view["partner"] is not None:
        dealing = _talk(view, aside)
    elif view["phase"] == "pile":
        dealing = _at_pile(view, aside[0])
    else:
        dealing = _goal()
    middle = [
        *stack(back(FRENCH.back), view["pile_size"], 12, 38),
        heading(f"Pile · {view['pile_size']}", 56, 182),
        *moved([Placed(panel(_PANEL_WIDTH, _PANEL_HEIGHT), 0, 0), *dealing], 118, 10),
    ]
    seats = [_seat(view, seat) for seat in range(len(view["points"]))]
    return Furniture(middle, seats, felt="#4b2f63")


def _seat(view: View, seat: int) -> Seat:
    points, goal = view["points"][seat], view["rules"]["target_points"]
    notes = [f"{points} pt"] * (goal > 1 or points > 0) + ["washed"] * (seat in view["washed"])
    return Seat(
        " · ".join(notes),
        flags=("one away",) * (seat in view["one_away"]),
        progress=min(points / goal, 1) if goal > 1 else None,
    )


def _aside_as_seen(view: View) -> list[list[str | None]]:
    sides = zip((view["turn"], view["partner"]), view["aside_sizes"], strict=True)
    return [view["aside"] if seat == view["observer"] else [None] * size for seat, size in sides]


def _title(words: str) -> Placed:
    return centred(label(words, 17, GOLD, _PANEL_WIDTH - 20), _CENTRE, 22)


def _goal() -> list[Placed]:
    lines = ("Five in a row of one suit win the round.", "Trade with a seat, or with the pile.")
    return [centred(label(line, 16, PALE), _CENTRE, 88 + 28 * at) for at, line in enumerate(lines)]


def _at_pile(view: View, aside: list[str | None]) -> list[Placed]:
    return [
        _title(f"Seat {view['turn']} trades with the pile"),
        *moved(spread(FRENCH, aside, _PANEL_WIDTH - 24, 96), 12, 66),
        heading(f"{counted(len(aside), 'card')} set aside", _CENTRE, 180),
    ]


def _talk(view: View, aside: list[list[str | None]]) -> list[Placed]:
    placed = [_title(stage(view)), Placed(panel(2, 148, "#ffffff30"), _CENTRE - 1, 46)]
    top = 54 if any(aside) else 84
    for side, seat in enumerate((view["turn"], view["partner"])):
        x, suits = _CENTRE * (side + 0.5), view["terms"][side]
        placed.append(centred(label(f"Seat {seat} gives", 15, WHITE), x, top))
        for at, suit in enumerate(suits):
            placed.append(
                centred(_any_card_of(suit), x + 35 * (at - (len(suits) - 1) / 2), top + 40)
            )
        if not suits:
            placed.append(heading("nothing yet", x, top + 40))
        if aside[side]:
            placed.append(heading("set aside", x, 134))
            placed += moved(spread(FRENCH, aside[side], 170), x - 85, 147)
    return placed


@cached
def _any_card_of(suit: str) -> Sprite:
    symbol = suit_symbol(suit, SMALL_WIDTH / 2, SMALL_HEIGHT / 2, 23)
    return Sprite(SMALL_WIDTH, SMALL_HEIGHT, (*blank(SMALL_WIDTH, SMALL_HEIGHT), symbol))
