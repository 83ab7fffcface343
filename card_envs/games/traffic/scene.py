"""Traffic on the table: the stock, the flow, the direction card and the flex cards."""

from typing import Any

from card_envs.core.cards import RANKS
from card_envs.drawing.cards import HEIGHT, WIDTH, back, blank
from card_envs.drawing.colours import GOLD, GREEN, INK, PALE, RED, SHADE, WHITE
from card_envs.drawing.french import FRENCH, face
from card_envs.drawing.furniture import Furniture, Seat, fan, heading, stack
from card_envs.drawing.lettering import text
from card_envs.drawing.shapes import Box, Placed, Sprite, cached, outline, shifted
from card_envs.games.traffic.text import FLEX_MEANINGS
from card_envs.text.words import View

_TOP, _CAPTIONS, _FLEX_WIDTH = 10, 152, 122
_ARROW = ((0, -1), (0.9, 0), (0.36, 0), (0.36, 0.9), (-0.36, 0.9), (-0.36, 0), (-0.9, 0))
_EFFECTS = {"jack": "pairs and more", "queen": "runs", "king": "same rank", "joker": "two steps"}


def furnish(view: View, position: dict[str, Any] | None) -> Furniture:
    """The middle of the table, and the seats' plates."""
    flow, seen = view["flow"], view["direction_pile"]
    middle = [
        *stack(back(FRENCH.back), view["stock_size"], 26, _TOP),
        heading(f"Stock · {view['stock_size']}", 70, _CAPTIONS),
        *fan([face(card) for card in flow[-4:]], 222, _TOP),
        heading(f"Flow · {len(flow)}", 266, _CAPTIONS),
        *stack(back(INK), 10 - len(seen), 394, _TOP),
        Placed(_direction_card(seen[-1], view["direction"]), 356, _TOP),
        heading(f"Direction · {10 - len(seen)} left", 420, _CAPTIONS),
    ]
    names = [name for name in FLEX_MEANINGS if name != "joker" or view["rules"]["joker"]]
    left = 252 - len(names) * (_FLEX_WIDTH + 4) / 2
    for at, name in enumerate(names):
        card = _flex_card(name, name in view["flex"])
        middle.append(Placed(card, left + at * (_FLEX_WIDTH + 4), 172))
    seats = [
        Seat(flags=("misses a turn",) * (seat in view["sitting_out"]))
        for seat in range(len(view["hand_sizes"]))
    ]
    return Furniture(middle, seats, felt="#1b5878", sort=_by_rank)


def _by_rank(hand: list[str]) -> list[str]:
    return sorted(hand, key=lambda card: RANKS.index(card[:-1]))


@cached
def _direction_card(rank: str, direction: str) -> Sprite:
    colour, size = (GREEN, 30) if direction == "up" else (RED, -30)
    shapes = (
        *blank(WIDTH, HEIGHT),
        Box(6, 6, WIDTH - 12, HEIGHT - 12, colour, 4),
        text(rank, 11, 19, 18, WHITE, at=0),
        outline(_ARROW, WIDTH / 2, 60, size, WHITE),
        text(direction.upper(), WIDTH / 2, 106, 18, WHITE),
    )
    return Sprite(WIDTH, HEIGHT, shapes)


@cached
def _flex_card(name: str, revealed: bool) -> Sprite:
    ink = INK if revealed else PALE
    letter = text("Jo" if name == "joker" else name[0].upper(), 20, 24, 18, RED, 22)
    card = (*blank(28, 38), letter) if revealed else back(RED, 28, 38).shapes
    shapes = (
        Box(0, 0, _FLEX_WIDTH, 48, GOLD if revealed else SHADE, 8),
        *(shape if shape is letter else shifted(shape, 6, 5) for shape in card),
        text(FLEX_MEANINGS[name], 40, 16, 15, ink, 78, at=0),
        text(_EFFECTS[name] if revealed else "face down", 40, 34, 12, ink, 78, at=0),
    )
    return Sprite(_FLEX_WIDTH, 48, shapes)
