"""The faces of Truckin's cards: each has its number, its name, its meaning and a drawing."""

import math

from card_envs.drawing.cards import HEIGHT, Deck, Index, blank
from card_envs.drawing.colours import BLUE, GOLD, INK, PAPER, RED, WHITE
from card_envs.drawing.lettering import text, wrapped
from card_envs.drawing.shapes import Box, Polygon, Shape, Sprite, cached, disc, outline
from card_envs.games.truckin.card_names import CARD_NAMES
from card_envs.games.truckin.cards import SUIT_WORDS, SUITS

WIDTH = 106
_COLOURS = {"R": "#c2570c", "C": BLUE, "H": "#1a7a4a", "S": "#a01830"}
_STEEL, _ROAD = "#9aa5b5", "#414a59"
_STAR = tuple(
    (radius * math.sin(at * math.pi / 6), -radius * math.cos(at * math.pi / 6))
    for at, radius in enumerate((1, 0.58) * 6)
)


def _rig(number: int, colour: str) -> list[Shape]:
    trailers: list[list[Shape]] = [
        [Box(14, 40, 52, 19, _STEEL, 9), Box(36, 37, 9, 4, _ROAD, 1)],
        [Box(14, 36, 52, 23, "#a9d3ea", 2), outline(_STAR, 40, 47.5, 8, WHITE)],
        [
            Box(14, 45, 52, 2, _ROAD),
            *(Box(x, y, 22, 6, RED, 3) for x in (16, 42) for y in (39, 53)),
            *(Box(x, y, 11, 6, RED, 3) for x in (21, 47) for y in (35, 49)),
        ],
        [Box(26, 38, 40, 21, _STEEL, 2)],
        [Box(18, 47, 20, 12, "#a9773f", 1), Box(41, 42, 21, 17, "#c79a5b", 1)],
        [Box(12, 34, 54, 25, _STEEL, 2), Box(12, 44, 54, 5, colour)],
    ]
    axles = (20, 31, 58, 82) if number == 6 else (34, 82) if number == 4 else (24, 58, 82)
    return [
        *trailers[number - 1],
        Box(26 if number == 4 else 13, 59, 58, 4, _ROAD),
        Polygon(((69, 41), (82, 41), (86, 51), (93, 53), (93, 63), (69, 63)), colour),
        Polygon(((73, 44), (80, 44), (83, 51), (73, 51)), PAPER),
        *(disc(x, 64, size, ink) for x in axles for size, ink in ((5, INK), (2, PAPER))),
    ]


def _city(number: int, colour: str) -> list[Shape]:
    shapes: list[Shape] = [disc(18 + 11 * number, 42, 9, GOLD)]
    for at in range(6):
        x, height = 14 + 13 * at, 14 + 4 * ((at * at + 2 * at * number + number) % 6)
        shapes.append(Box(x, 69 - height, 12.5, height, colour if at % 2 else "#6585c4"))
        shapes += [Box(x + 3.5, y, 5.5, 2, PAPER) for y in range(73 - height, 66, 6)]
    return shapes


def _road(number: int, colour: str) -> list[Shape]:
    return [
        disc(18 + 10 * number, 42, 8, GOLD),
        Polygon(((12, 69), (12, 51), (29, 41), (53, 50), (75, 43), (94, 52), (94, 69)), "#7dbb8c"),
        Polygon(((51, 49), (55, 49), (78, 69), (28, 69)), _ROAD),
        *(Box(53 - size / 4, y, size / 2, size, GOLD) for y, size in ((51, 2), (55, 4), (62, 6))),
    ]


def _badge(number: int, colour: str) -> list[Shape]:
    return [
        Polygon(((12, 42), (33, 49), (33, 53), (12, 60)), RED),
        Polygon(((94, 42), (73, 49), (73, 53), (94, 60)), BLUE),
        outline(_STAR, 53, 51, 18, "#e0a512"),
        *(disc(53 + 17 * x, 51 + 17 * y, 2.3, "#e0a512") for x, y in _STAR[::2]),
        disc(53, 51, 7, PAPER, 1.5),
    ]


def index(card: str) -> Index:
    """What a card's corner shows."""
    return Index(card[:2], _COLOURS[card[0]])


@cached
def face(card: str) -> Sprite:
    """A card's face."""
    suit, colour = SUITS.index(card[0]), _COLOURS[card[0]]
    name, meaning = CARD_NAMES[card]
    lines = wrapped(name, 14, WIDTH)
    shapes = (
        *blank(WIDTH, HEIGHT),
        Box(4, 4, WIDTH - 8, 25, colour, 5),
        text(card[:2], 8, 16.5, 19, WHITE, at=0),
        text(SUIT_WORDS[suit].upper(), WIDTH - 9, 16.5, 11, WHITE, at=1),
        *(_rig, _city, _road, _badge)[suit](int(card[1]), colour),
        *(
            text(line, WIDTH / 2, 89 + 15 * (at - (len(lines) - 1) / 2), 14, INK, WIDTH - 10)
            for at, line in enumerate(lines)
        ),
        text(meaning, WIDTH / 2, 115, 11, colour, WIDTH - 10),
    )
    return Sprite(WIDTH, HEIGHT, shapes)


DECK = Deck(face, index, back="#b4500f")
