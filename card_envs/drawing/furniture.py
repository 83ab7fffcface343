"""What a game puts on the table, and the pieces that it can build that from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from card_envs.drawing import cards
from card_envs.drawing.cards import Deck
from card_envs.drawing.colours import FELT, GOLD, PALE, SHADE, SLATE, WHITE
from card_envs.drawing.french import FRENCH
from card_envs.drawing.lettering import label, wrapped
from card_envs.drawing.shapes import Box, Colour, Placed, Sprite, cached, centred, zoomed

MIDDLE_WIDTH, MIDDLE_HEIGHT = 500, 224


class Seat(NamedTuple):
    """What a game adds to one seat's name plate."""

    note: str = ""
    """A score, say. It follows the number of cards."""
    flags: tuple[str, ...] = ()
    """Short words that mark the seat, such as "last card"."""
    progress: float | None = None
    """From 0 to 1: a bar along the plate."""
    known: tuple[str, ...] = ()
    """Cards that everyone knows to be in this hand."""


@dataclass(frozen=True)
class Furniture:
    """A game's part of a picture: what lies in the middle, and what each seat's plate says."""

    middle: Sequence[Placed]
    """What lies in the middle, which is 500 wide and 224 high."""
    seats: Sequence[Seat] = ()
    """What each seat's name plate shows."""
    deck: Deck = FRENCH
    """How the cards look."""
    felt: Colour = FELT
    """The colour of the table."""
    sort: Callable[[list[str]], list[str]] = list
    """Puts a hand in the order in which a player would hold it."""


@cached
def panel(width: int, height: int, colour: Colour = SHADE, line: float = 0) -> Sprite:
    """A rounded rectangle, or with `line` its outline."""
    return Sprite(width, height, (Box(0, 0, width, height, colour, 9, line),))


def heading(words: str, x: float, y: float, room: float = 140) -> Placed:
    """The caption of a piece of furniture, centred on (x, y)."""
    return centred(label(words, 14, PALE, room), x, y)


def space(like: Sprite, x: float, y: float) -> Placed:
    """The mark on the felt where a card would lie."""
    return Placed(panel(like.width, like.height, "#ffffff48", 2), x, y)


def stack(back: Sprite, count: int, x: float, y: float) -> list[Placed]:
    """A face-down pile, thicker for more cards."""
    layers = min(count, 1 + count // 8, 4)
    return [Placed(back, x - 2 * up, y - 2 * up) for up in range(layers)] or [space(back, x, y)]


def fan(faces: Sequence[Sprite], x: float, y: float, step: float = 24) -> list[Placed]:
    """Face-up cards. The last lies at (x, y), and those under it show to its left."""
    return [Placed(face, x - step * (len(faces) - 1 - at), y) for at, face in enumerate(faces)]


def spread(
    deck: Deck, held: Sequence[str | None], width: float, height: float = 70
) -> list[Placed]:
    """Small cards, None for one face down, centred in a width. Each face-up one stays legible."""
    hidden = cards.back(deck.back, cards.SMALL_WIDTH, cards.SMALL_HEIGHT)
    shown = [deck.corner(card) for card in held if card is not None]
    backs = len(held) - len(shown)
    least = 19 if all(index.symbol for index in shown) else 25
    room = width - cards.SMALL_WIDTH
    if shown and least * (len(shown) - 1) + 3 * backs > room:
        return _tiled([cards.chip(index) for index in shown], width, height)
    face_step = min(30, (room - 3 * backs) / max(len(shown) - 1, 1))
    back_step = min(16, (room - face_step * max(len(shown) - 1, 0)) / max(backs, 1))
    steps = [back_step] * backs + [face_step] * len(shown)
    x, placed = (room - sum(steps[:-1])) / 2, []
    for sprite, step in zip([hidden] * backs + [*map(cards.small, shown)], steps, strict=True):
        placed.append(Placed(sprite, x, 0))
        x += step
    return placed


def _tiled(chips: list[Sprite], width: float, height: float) -> list[Placed]:
    across, down = chips[0].width, chips[0].height
    while (columns := int(width // across)) * int(height // down) < len(chips):
        across -= 1
        down = round(across * chips[0].height / chips[0].width)
    left = (width - across * min(columns, len(chips))) / 2
    return [
        Placed(
            zoomed(chip, across / chip.width), left + at % columns * across, at // columns * down
        )
        for at, chip in enumerate(chips)
    ]


def showcase(deck: Deck, hands: Sequence[tuple[str, Sequence[str]]]) -> list[Placed]:
    """A panel that covers the middle, with some hands side by side, each under its title."""
    placed = [Placed(panel(MIDDLE_WIDTH + 8, MIDDLE_HEIGHT, SLATE), -4, 0)]
    room = MIDDLE_WIDTH / len(hands)
    for at, (title, hand) in enumerate(hands):
        faces, x = [deck.face(card) for card in hand], room * (at + 0.5)
        width, gaps = faces[0].width, len(faces) - 1
        step = min(width + 6, (room - 16 - width) / max(gaps, 1))
        placed.append(centred(label(title, 20, GOLD, room - 16), x, 32))
        placed += fan(faces, x + (step * gaps - width) / 2, 66, step)
    return placed


def notice(lines: Sequence[str]) -> Furniture:
    """Words on the felt, for a game that has no furniture of its own."""
    size, rows = 18, list(lines)
    for size in (18, 15, 12):
        rows = [row for line in lines for row in wrapped(line, size, MIDDLE_WIDTH - 30)]
        if 1.4 * size * len(rows) < MIDDLE_HEIGHT - 16:
            break
    rows = rows[:12]
    top = MIDDLE_HEIGHT / 2 - 0.7 * size * (len(rows) - 1)
    words = [
        centred(label(row, size, WHITE, MIDDLE_WIDTH - 30), MIDDLE_WIDTH / 2, top + 1.4 * size * at)
        for at, row in enumerate(rows)
    ]
    return Furniture([Placed(panel(MIDDLE_WIDTH, MIDDLE_HEIGHT), 0, 0), *words])
