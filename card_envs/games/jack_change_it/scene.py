"""Jack Change It on the table: the two piles, the suit in force, the direction and the penalty."""

from typing import Any

from card_envs.drawing.cards import back
from card_envs.drawing.colours import GOLD, INK, PALE, PAPER, RED, WHITE
from card_envs.drawing.french import FRENCH, face, suit_symbol
from card_envs.drawing.furniture import Furniture, Seat, fan, heading, stack
from card_envs.drawing.lettering import pill, text
from card_envs.drawing.shapes import Polygon, Sprite, arc, cached, centred, disc
from card_envs.text.cards import suit_word
from card_envs.text.words import View

_TOP, _CAPTIONS = 26, 170


def furnish(view: View, position: dict[str, Any] | None) -> Furniture:
    """The middle of the table, and the seats' plates."""
    discards, suit = view["discards"], "" if view["calling"] else view["suit"]
    called = bool(suit) and suit != discards[-1][-1]
    in_force = f"{suit_word(suit).title()}{' called' * called}" if suit else "Suit to call"
    middle = [
        centred(_direction(view["direction"]), 46, _TOP + 64),
        heading("Clockwise" if view["direction"] == 1 else "Reversed", 46, _CAPTIONS),
        *stack(back(FRENCH.back), view["stock_size"], 118, _TOP),
        heading(f"Stock · {view['stock_size']}", 162, _CAPTIONS),
        *fan([face(card) for card in discards[-3:]], 282, _TOP),
        heading(f"Discards · {len(discards)}", 324, _CAPTIONS),
        centred(_suit_token(suit, called), 446, _TOP + 64),
        heading(in_force, 446, _CAPTIONS),
    ]
    if view["penalty"]:
        demand = f"Penalty: seat {view['seat']} answers, or draws {view['penalty']}"
        middle.append(centred(pill(demand, 16, RED, WHITE), 250, 205))
    seats = [Seat(flags=("last card",) * (size == 1)) for size in view["hand_sizes"]]
    return Furniture(middle, seats)


@cached
def _suit_token(suit: str, called: bool) -> Sprite:
    mark = suit_symbol(suit, 42, 42, 42) if suit else text("?", 42, 42, 44, INK)
    rim = disc(42, 42, 42, GOLD if called or not suit else "#00000040")
    return Sprite(84, 84, (rim, disc(42, 42, 36, PAPER), mark))


@cached
def _direction(direction: int) -> Sprite:
    """Two arrows that chase each other round a ring."""
    arrows = []
    for start in (15, 195):
        end = start + 120
        head = [arc(0, 0, r, end, end + ahead)[-1] for r, ahead in ((40, 0), (29, 38), (18, 0))]
        points = [*arc(0, 0, 33, start, end), *head, *arc(0, 0, 25, end, start)]
        placed = tuple((42 + direction * x, 42 + y) for x, y in points)
        arrows.append(Polygon(placed, PALE if direction == 1 else GOLD))
    return Sprite(84, 84, tuple(arrows))
