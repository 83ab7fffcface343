"""What a picture is made of. A scene is described once, and each painter draws all of these."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

Point = tuple[float, float]
Colour = str
"""`#rrggbb`, or `#rrggbbaa` for one that lets what is beneath show through."""


class Box(NamedTuple):
    """A rectangle with round corners. With `line` it is only an outline, drawn on the inside."""

    x: float
    y: float
    width: float
    height: float
    colour: Colour
    radius: float = 0
    line: float = 0


class Polygon(NamedTuple):
    """A filled polygon."""

    points: tuple[Point, ...]
    colour: Colour


class Text(NamedTuple):
    """One line, from its left end on the baseline. Painters stretch it to `width` exactly."""

    x: float
    y: float
    width: float
    words: str
    size: float
    colour: Colour
    upside_down: bool = False


Shape = Box | Polygon | Text


@dataclass(frozen=True, eq=False)
class Sprite:
    """Shapes that are drawn once and stamped often.

    Painters remember sprites by identity, so the functions that make them are cached.
    """

    full_width: float
    full_height: float
    shapes: tuple[Shape, ...]
    zoom: float = 1

    @property
    def width(self) -> int:
        """The width on the table, in whole pixels."""
        return math.ceil(self.full_width * self.zoom)

    @property
    def height(self) -> int:
        """The height on the table, in whole pixels."""
        return math.ceil(self.full_height * self.zoom)


class Placed(NamedTuple):
    """A sprite, by its top left corner. `card` names one of the viewer's own cards."""

    sprite: Sprite
    x: float
    y: float
    card: str = ""


class Plate(NamedTuple):
    """What a picture shows of a seat, as text. `cards` are those that lie face up before it."""

    name: str
    note: str
    status: str
    flags: tuple[str, ...]
    cards: tuple[str, ...]


@dataclass(frozen=True)
class Scene:
    """A picture, ready for any painter. Its `summary` stands in for those who can't see it."""

    ground: Sprite
    table: tuple[Placed, ...]
    hand: tuple[Placed, ...]
    """The viewer's cards, with a halo under each that is `playable`."""
    playable: Collection[str]
    plates: tuple[Plate, ...]
    news: str
    summary: str

    @property
    def placed(self) -> tuple[Placed, ...]:
        """All that lies on the ground, in the order of painting."""
        return self.table + self.hand


cached = lru_cache(maxsize=2048)


@cached
def zoomed(sprite: Sprite, zoom: float) -> Sprite:
    """A sprite at another scale."""
    return Sprite(sprite.full_width, sprite.full_height, sprite.shapes, sprite.zoom * zoom)


def centred(sprite: Sprite, x: float, y: float) -> Placed:
    """A sprite, placed with its centre on (x, y)."""
    return Placed(sprite, x - sprite.width / 2, y - sprite.height / 2)


def moved(placed: Iterable[Placed], x: float, y: float) -> list[Placed]:
    """Placed sprites, moved right by `x` and down by `y`."""
    return [Placed(each.sprite, each.x + x, each.y + y, each.card) for each in placed]


def disc(x: float, y: float, radius: float, colour: Colour, line: float = 0) -> Box:
    """A disc, or with `line` a ring."""
    return Box(x - radius, y - radius, 2 * radius, 2 * radius, colour, radius, line)


def outline(points: Iterable[Point], x: float, y: float, size: float, colour: Colour) -> Polygon:
    """Points around the origin, scaled and centred on (x, y). A negative size turns them over."""
    return Polygon(tuple((x + size * px, y + size * py) for px, py in points), colour)


def arc(x: float, y: float, radius: float, start: float, end: float) -> list[Point]:
    """Points on a circle, in degrees clockwise from three o'clock."""
    count = max(2, round(abs(end - start) / 15))
    angles = (math.radians(start + (end - start) * step / count) for step in range(count + 1))
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


def turned(shape: Shape, width: float, height: float) -> Shape:
    """A shape after half a turn of the card that it is on."""
    if isinstance(shape, Polygon):
        return Polygon(tuple((width - x, height - y) for x, y in shape.points), shape.colour)
    if isinstance(shape, Text):
        return shape._replace(x=width - shape.x, y=height - shape.y, upside_down=True)
    return shape._replace(x=width - shape.x - shape.width, y=height - shape.y - shape.height)


def shifted(shape: Shape, x: float, y: float) -> Shape:
    """A shape, moved right by `x` and down by `y`."""
    if isinstance(shape, Polygon):
        return outline(shape.points, x, y, 1, shape.colour)
    return shape._replace(x=shape.x + x, y=shape.y + y)
