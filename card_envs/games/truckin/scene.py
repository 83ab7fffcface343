"""Truckin on the table: the two piles, the meld, the phase of the turn and everyone's routes."""

from typing import Any

from card_envs.drawing.cards import back
from card_envs.drawing.colours import GOLD, PALE, SHADE
from card_envs.drawing.furniture import Furniture, Seat, heading, space, stack
from card_envs.drawing.lettering import pill
from card_envs.drawing.shapes import Placed, centred, zoomed
from card_envs.games.truckin.faces import DECK, WIDTH, face
from card_envs.games.truckin.rules import PHASES
from card_envs.text.plain import printable
from card_envs.text.words import View

_ZOOM, _TOP, _CAPTIONS = 0.88, 26, 155


def furnish(view: View, position: dict[str, Any] | None) -> Furniture:
    """The middle of the table, and the seats' plates."""
    hidden, goal = zoomed(back(DECK.back, WIDTH), _ZOOM), view["rules"]["routes"]

    def lying(cards: list[str], x: float) -> Placed:
        return Placed(zoomed(face(cards[-1]), _ZOOM), x, _TOP) if cards else space(hidden, x, _TOP)

    middle = [
        *stack(hidden, view["stock_size"], 4, _TOP),
        heading(f"Stock · {view['stock_size']}", 50, _CAPTIONS),
        lying(view["discards"], 103),
        heading(f"Discards · {len(view['discards'])}", 150, _CAPTIONS),
    ]
    for at, suit in enumerate(("Rig", "City", "Haulin")):
        middle.append(heading(suit, 261 + 97 * at, _TOP + 56))
        middle.append(lying(view["meld"][at : at + 1], 214 + 97 * at))
    melder = printable(view["rules"]["handles"][view["turn"]])
    middle.append(heading(f"{melder}'s meld" if view["meld"] else "Meld", 358, _CAPTIONS, 280))
    seats = [
        Seat(f"{routes} of {goal} routes", progress=routes / goal, known=tuple(known))
        for routes, known in zip(view["routes"], view["known"], strict=True)
    ]
    return Furniture([*middle, *_phases(view)], seats, DECK, felt="#3c4b57")


def _phases(view: View) -> list[Placed]:
    placed = []
    for at, phase in enumerate(PHASES):
        words = phase.replace("_", " ").title()
        if phase == view["phase"] and not view["done"]:
            sign = pill(words + f" {view['swapped']}/3" * bool(view["swapped"]), 14, GOLD)
        else:
            sign = pill(words, 14, SHADE, PALE)
        placed.append(centred(sign, 70 + 120 * at, 196))
    return placed
