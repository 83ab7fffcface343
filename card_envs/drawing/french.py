"""The faces of the French deck. A name that is no French card gets a plain face."""

import re

from card_envs.drawing.cards import HEIGHT, WIDTH, Deck, Index, blank
from card_envs.drawing.colours import BLUE, GOLD, INK, RED
from card_envs.drawing.lettering import text
from card_envs.drawing.shapes import (
    Box,
    Colour,
    Point,
    Polygon,
    Shape,
    Sprite,
    arc,
    cached,
    disc,
    outline,
    turned,
)


def _mirrored(right: list[Point]) -> tuple[Point, ...]:
    return (*right, *((-x, y) for x, y in reversed(right)))


_STEM: list[Point] = [(0.035, 0.2), (0.07, 0.38), (0.17, 0.5)]
SUIT_SYMBOLS = {
    "C": _mirrored([*arc(0, -0.27, 0.23, -90, 40), *arc(0.26, 0.1, 0.23, -110, 150), *_STEM]),
    "D": _mirrored([(0, -0.53), (0.19, -0.24), (0.41, 0), (0.19, 0.24), (0, 0.53)]),
    "H": _mirrored([*arc(0.235, -0.21, 0.245, -165, 35), (0.18, 0.24), (0, 0.5)]),
    "S": _mirrored([(0, -0.52), (0.17, -0.29), *arc(0.235, 0.11, 0.215, -42, 150), *_STEM]),
}
SUIT_COLOURS = {"C": INK, "D": RED, "H": RED, "S": INK}

_NAME = re.compile(r"(10|[2-9AJQK])([CDHS])")
_SKIN, _PARCHMENT = "#f6cfa4", "#fbefcf"

# For each number: the heights of its pairs of pips, and of those in the middle column.
_PIPS: dict[str, tuple[tuple[float, ...], tuple[float, ...]]] = {
    "2": ((), (-1, 1)),
    "3": ((), (-1, 0, 1)),
    "4": ((-1, 1), ()),
    "5": ((-1, 1), (0,)),
    "6": ((-1, 0, 1), ()),
    "7": ((-1, 0, 1), (-0.5,)),
    "8": ((-1, 0, 1), (-0.5, 0.5)),
    "9": ((-1, -0.36, 0.36, 1), (0,)),
    "10": ((-1, -1 / 3, 1 / 3, 1), (-2 / 3, 2 / 3)),
}


def suit_symbol(suit: str, x: float, y: float, size: float) -> Polygon:
    """A suit's symbol, centred on (x, y)."""
    return outline(SUIT_SYMBOLS[suit], x, y, size, SUIT_COLOURS[suit])


def index(card: str) -> Index:
    """What a card's corner shows."""
    match = _NAME.fullmatch(card)
    if not match:
        return Index(card, INK)
    return Index(match[1], SUIT_COLOURS[match[2]], SUIT_SYMBOLS[match[2]])


@cached
def face(card: str) -> Sprite:
    """A card's face."""
    words, colour, symbol = index(card)
    corner: list[Shape] = [text(words, 13, 16, 21, colour, 19)]
    middle: list[Shape] = [text(words, WIDTH / 2, HEIGHT / 2, 34, colour, WIDTH - 16)]
    if symbol:
        corner.append(outline(symbol, 13, 35, 15, colour))
        middle = _court(words, card[-1]) if words in "JQK" else _pips(words, card[-1])
    shapes = (*blank(WIDTH, HEIGHT), *middle, *_both_ends(corner))
    return Sprite(WIDTH, HEIGHT, shapes)


def _both_ends(shapes: list[Shape]) -> list[Shape]:
    return [*shapes, *(turned(shape, WIDTH, HEIGHT) for shape in shapes)]


def _pips(rank: str, suit: str) -> list[Shape]:
    if rank == "A":
        return [suit_symbol(suit, WIDTH / 2, HEIGHT / 2, 46)]
    pairs, singles = _PIPS[rank]
    spots = [(x, y) for y in pairs for x in (-12.5, 12.5)] + [(0, y) for y in singles]
    size = 23 if not pairs else 18 if len(pairs) < 4 else 16
    return [
        suit_symbol(suit, WIDTH / 2 + x, HEIGHT / 2 + 40 * y, -size if y > 0 else size)
        for x, y in spots
    ]


def _court(rank: str, suit: str) -> list[Shape]:
    """A double-headed figure."""
    robe = RED if SUIT_COLOURS[suit] == RED else BLUE
    trim = BLUE if robe == RED else RED

    def part(colour: Colour, *right: Point) -> Polygon:
        return outline(_mirrored(list(right)), WIDTH / 2, 0, 1, colour)

    hair = {"J": "#8a5628", "Q": "#d9962b", "K": "#aeb3bd"}[rank]
    length = 52 if rank == "Q" else 43
    figure: list[Shape] = [
        part(robe, (7, 45), (17, 49), (21, 56), (21, 64.3)),
        part(hair, (9, 26), (12.5, 34), (13, length), (5, length - 3)),
        part(GOLD, (8, 45), (11, 47), (2.5, 59), (2.5, 64.3)),
        part(trim, (7, 45), (0, 55)),
        Box(WIDTH / 2 - 8.5, 25, 17, 22, _SKIN, 8.5),
        *(disc(WIDTH / 2 + x, 35, 1.2, INK) for x in (-3.6, 3.6)),
    ]
    if rank == "K":
        figure.append(part(hair, (0, 39), (8.5, 38.5), (7, 47), (0, 53)))
        figure.append(part(GOLD, (0, 13), (5, 22), (12.5, 15), (10, 30)))
        figure.append(part(trim, (10.6, 27), (10, 30)))
    elif rank == "Q":
        figure.append(part(hair, (8, 25), (9.5, 35), (0, 29)))
        figure.append(part(trim, (0, 17), (4, 23), (9.5, 20), (8, 27.5)))
        figure += [disc(WIDTH / 2 + x, y, 2, GOLD) for x, y in ((-9.5, 19), (0, 16), (9.5, 19))]
    else:
        figure.append(Polygon(((47, 24), (53, 15), (63, 13), (59, 20), (52, 26)), GOLD))
        figure.append(Box(WIDTH / 2 - 13, 21, 26, 9, trim, 4.5))
    figure.append(part(RED, (2.6, 41), (1.2, 42.8)))
    frame = Box(24, 10, WIDTH - 48, HEIGHT - 20, _PARCHMENT, 3)
    return [frame, *_both_ends(figure), frame._replace(colour=robe, line=1)]


FRENCH = Deck(face, index)
