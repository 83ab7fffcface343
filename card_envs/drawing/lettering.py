"""Measuring and fitting text without a font library, so that SVG needs none."""

import unicodedata

from card_envs.drawing.colours import INK, WHITE
from card_envs.drawing.shapes import Box, Colour, Sprite, Text, cached

# Lato Bold's advances for the characters from space to tilde, in hundredths of the size.
_ADVANCES = (
    *(24, 28, 40, 58, 58, 82, 72, 21, 27, 27, 42, 58, 23, 37, 24, 47, *[58] * 10),
    *(26, 27, 58, 58, 58, 46, 84, 69, 66, 66, 76, 58, 57, 73, 77, 30, 43, 69, 52, 94, 77, 81),
    *(62, 81, 64, 55, 60, 74, 69, 105, 67, 65, 61, 31, 47, 31, 58, 47, 40, 51, 57, 48, 57, 53),
    *(36, 53, 56, 25, 25, 53, 25, 84, 56, 57, 57, 57, 37, 44, 37, 56, 53, 80, 52, 53, 46, 31),
    *(26, 31, 58),
)
_KNOWN = {chr(code): advance for code, advance in enumerate(_ADVANCES, 32)} | {"·": 26, "…": 76}
_TIGHTEST = 0.8  # how far a line is squeezed before it is cut


def _advance(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Cf"):
        return 0
    return 100 if unicodedata.east_asian_width(char) in "WF" else 60


def measure(words: str, size: float) -> float:
    """The width of a line."""
    return sum(_KNOWN.get(char) or _advance(char) for char in words) * size / 100


def text(
    words: str, x: float, y: float, size: float, colour: Colour, room: float = 1e4, at: float = 0.5
) -> Text:
    """A line whose capitals are centred on `y`, squeezed and then cut to fit `room`.

    `at` is where `x` lies on it: 0 at its left end, 1 at its right.
    """
    while len(words) > 3 and measure(words, size) * _TIGHTEST > room:
        words = words[:-2] + "…"
    width = min(measure(words, size), room)
    return Text(x - at * width, y + 0.36 * size, width, words, size, colour)


def wrapped(words: str, size: float, room: float) -> list[str]:
    """Words broken into lines that fit `room`."""
    lines: list[str] = []
    for word in words.split():
        if lines and measure(f"{lines[-1]} {word}", size) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


@cached
def label(words: str, size: float, colour: Colour = WHITE, room: float = 1e4) -> Sprite:
    """A line of text as a sprite."""
    height = 2 * round(0.75 * size)
    line = text(words, 1, height / 2, size, colour, room, at=0)
    return Sprite(line.width + 2, height, (line,))


@cached
def pill(words: str, size: float, fill: Colour, colour: Colour = INK, room: float = 1e4) -> Sprite:
    """A line of text on a rounded ground."""
    height = 2 * round(0.85 * size)
    line = text(words, 0.8 * size, height / 2, size, colour, room, at=0)
    width = round(line.width + 1.6 * size)
    return Sprite(width, height, (Box(0, 0, width, height, fill, height / 2), line))
