"""The painter that writes SVG. It needs no library."""

import hashlib
from collections.abc import Iterable
from html import escape

from card_envs.drawing.shapes import Box, Placed, Polygon, Scene, Shape, Sprite, cached

_FONTS = "Lato, 'Segoe UI', 'Helvetica Neue', Arial, 'Liberation Sans', sans-serif"


def paint(scene: Scene) -> str:
    """A scene as an SVG document."""
    placed = [Placed(scene.ground, 0, 0), *scene.placed]
    inside = f"<title>{escape(scene.summary)}</title>{definitions(placed)}"
    return document(scene.ground, inside + "\n".join(map(stamp, placed)))


def document(ground: Sprite, inside: str) -> str:
    """An SVG element of the ground's size, around some markup."""
    width, height = ground.width, ground.height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="{_FONTS}" font-weight="700">\n'
        f"{inside}\n</svg>\n"
    )


def definitions(placed: Iterable[Placed]) -> str:
    """The sprites that stamps refer to, each once."""
    groups = dict(_group(each.sprite) for each in placed)
    return "\n".join(["<defs>", *groups.values(), "</defs>\n"])


def stamp(placed: Placed) -> str:
    """The element that shows a sprite in its place."""
    card = f' data-card="{escape(placed.card)}"' if placed.card else ""
    name = name_of(placed.sprite)
    return f'<use href="#{name}" x="{round(placed.x)}" y="{round(placed.y)}"{card}/>'


def name_of(sprite: Sprite) -> str:
    """A sprite's id among the definitions."""
    return _group(sprite)[0]


@cached
def _group(sprite: Sprite) -> tuple[str, str]:
    """A sprite's id and markup. The id is a hash, so pictures on one page never disagree on it."""
    zoom = "" if sprite.zoom == 1 else f' transform="scale({sprite.zoom:.4g})"'
    rest = f"{zoom}>{''.join(map(_element, sprite.shapes))}</g>"
    name = "s" + hashlib.sha256(rest.encode()).hexdigest()[:10]
    return name, f'<g id="{name}"{rest}'


def _number(value: float) -> str:
    return f"{round(value, 1) + 0:g}"  # adding turns -0.0 into 0.0


def _numbers(**values: float) -> str:
    return " ".join(f'{name}="{_number(value)}"' for name, value in values.items())


def _ink(kind: str, colour: str) -> str:
    opacity = f' {kind}-opacity="{int(colour[7:], 16) / 255:.3f}"' if colour[7:] else ""
    return f'{kind}="{escape(colour[:7])}"{opacity}'


def _element(shape: Shape) -> str:
    fill = _ink("fill", shape.colour)
    if isinstance(shape, Polygon):
        points = " ".join(f"{_number(x)},{_number(y)}" for x, y in shape.points)
        return f'<polygon points="{points}" {fill}/>'
    if isinstance(shape, Box):
        x, y, width, height, colour, radius, line = shape
        if line:
            fill = f'fill="none" {_ink("stroke", colour)} stroke-width="{line:g}"'
        place = _numbers(x=x + line / 2, y=y + line / 2, width=width - line, height=height - line)
        return f"<rect {place} {_numbers(rx=max(radius - line / 2, 0))} {fill}/>"
    # With its length given, a line takes the same room in whatever font the viewer has.
    place = _numbers(x=shape.x, y=shape.y, textLength=shape.width)
    turn = f' transform="rotate(180 {_number(shape.x)} {_number(shape.y)})"' * shape.upside_down
    return (
        f'<text {place} lengthAdjust="spacingAndGlyphs" font-size="{shape.size:g}" {fill}{turn}>'
        f"{escape(shape.words)}</text>"
    )
