"""What all cards have: a blank, a back, and small forms for when there is no room for faces."""

from collections.abc import Callable
from typing import NamedTuple

from card_envs.drawing.colours import BLUE, PAPER
from card_envs.drawing.lettering import text
from card_envs.drawing.shapes import Box, Colour, Point, Shape, Sprite, cached, outline
from card_envs.text.cards import SUIT_SIGNS

WIDTH, HEIGHT = 92, 128
SMALL_WIDTH, SMALL_HEIGHT = 34, 48
_EDGE = "#8d8a80"
_LOZENGE = ((0, -1), (0.72, 0), (0, 1), (-0.72, 0))


class Index(NamedTuple):
    """What a card's corner shows. A `symbol` is an outline of size 1 around the origin."""

    words: str
    colour: Colour
    symbol: tuple[Point, ...] = ()


class Deck(NamedTuple):
    """How to draw each card, by its name. Faces are `HEIGHT` high."""

    face: Callable[[str], Sprite]
    corner: Callable[[str], Index]
    back: Colour = BLUE

    def short_name(self, card: str) -> str:
        """The card's corner as text, such as `10♥`."""
        words, _, symbol = self.corner(card)
        return words + SUIT_SIGNS[card[-1]] if symbol else words


def blank(width: float, height: float, colour: Colour = PAPER) -> tuple[Shape, ...]:
    """The shapes of a card with nothing on it."""
    radius = min(8, height / 10)
    return Box(0, 0, width, height, _EDGE, radius), Box(1, 1, width - 2, height - 2, colour, radius)


@cached
def back(colour: Colour, width: int = WIDTH, height: int = HEIGHT) -> Sprite:
    """The back of a card."""
    rim, columns = (6, 5) if height > 60 else (3, 2)
    step = (width - 2 * rim - 6) / columns
    rows = int((height - 2 * rim - 4) / (1.3 * step))
    lattice = (
        outline(
            _LOZENGE,
            width / 2 + (column - (columns - 1) / 2) * step,
            height / 2 + (row - (rows - 1) / 2) * 1.3 * step,
            0.62 * step,
            "#ffffff3c",
        )
        for row in range(rows)
        for column in range(columns)
    )
    field = Box(rim, rim, width - 2 * rim, height - 2 * rim, colour, rim / 1.5)
    return Sprite(width, height, (*blank(width, height), field, *lattice))


@cached
def small(index: Index) -> Sprite:
    """A small card, which can be read when all but its left half is covered."""
    shapes = [*blank(SMALL_WIDTH, SMALL_HEIGHT)]
    if index.symbol:
        shapes.append(text(index.words, 10.5, 12, 16, index.colour, 16))
        shapes.append(outline(index.symbol, 10.5, 29, 14, index.colour))
    else:
        shapes.append(text(index.words, 3, 14, 17, index.colour, SMALL_WIDTH - 6, at=0))
    return Sprite(SMALL_WIDTH, SMALL_HEIGHT, tuple(shapes))


@cached
def chip(index: Index) -> Sprite:
    """A card's index alone, for hands of dozens."""
    shapes: list[Shape] = [Box(0, 0, 29, 19, PAPER, 3)]
    if index.symbol:
        shapes.append(text(index.words, 8.5, 9.5, 15, index.colour, 14))
        shapes.append(outline(index.symbol, 22, 9.5, 12, index.colour))
    else:
        shapes.append(text(index.words, 14.5, 9.5, 15, index.colour, 26))
    return Sprite(30, 20, tuple(shapes))
