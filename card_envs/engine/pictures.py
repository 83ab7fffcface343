"""Pictures of a table. Unless all cards are asked for, a seat's view is all that goes into one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from card_envs.drawing import svg as svg_painter
from card_envs.drawing.furniture import Furniture, notice
from card_envs.drawing.layout import Player, lay_out
from card_envs.drawing.shapes import Scene
from card_envs.engine.checks import flag
from card_envs.engine.game import Game, View
from card_envs.engine.narration import cards_spent, ending, last_move, seat_names
from card_envs.engine.table import Table
from card_envs.engine.text import printable, variations
from card_envs.extras import require_extra

if TYPE_CHECKING:
    from PIL.Image import Image


def svg(table: Table, seat: int, reveal: bool) -> str:
    return svg_painter.paint(scene(table, seat, reveal))


def pixels(table: Table, seat: int, reveal: bool) -> NDArray[np.uint8]:
    return np.array(image(scene(table, seat, reveal)))


def image(picture: Scene) -> Image:
    require_extra("render", "A picture in pixels", "PIL")
    from card_envs.drawing.pixels import paint

    return paint(picture)


def scene(table: Table, seat: int, reveal: bool, agents: Sequence[str] = ()) -> Scene:
    """What a seat sees. `agents` names who plays in each seat."""
    game, view = table._game, table.view(seat)
    position = table.position() if flag("reveal", reveal) else None
    if game.furnish:
        furniture = game.furnish(view, position)
    else:
        furniture = notice([printable(line) for line in game.describe(view)])
    if position:
        hands: Sequence[Sequence[str | None]] = [furniture.sort(each) for each in position["hands"]]
    else:
        hands = _hands_as_seen(view, furniture)
    names = _names(game, view, agents)
    clockwise = [(seat + places) % table.players for places in range(table.players)]
    legal = table.legal_actions() if seat == table.seat and not table.done else []
    return lay_out(
        furniture,
        [Player(each, names[each], hands[each], _status(view, each)) for each in clockwise],
        playable={card for each in legal for card in cards_spent(game, game.actions[each], view)},
        title=game.title,
        subtitle=" · ".join([*variations(game, view["rules"]), f"step {view['steps']:,}"]),
        news=f"{last_move(table, seat, reveal)} {ending(game, view)}".strip(),
    )


def _names(game: Game, view: View, agents: Sequence[str]) -> list[str]:
    names = seat_names(game, view)
    for seat, agent in enumerate(agents):
        names[seat] += f" · {printable(agent[:100])}" if agent else ""
    return names


def _hands_as_seen(view: View, furniture: Furniture) -> list[list[str | None]]:
    hands: list[list[str | None]] = []
    for seat, size in enumerate(view["hand_sizes"]):
        known = furniture.seats[seat].known if furniture.seats else ()
        shown = furniture.sort(view["hand"]) if seat == view["observer"] else known
        hands.append([*[None] * (size - len(shown)), *shown])
    return hands


def _status(view: View, seat: int) -> str:
    if view["done"]:
        return "winner" if seat in view["winners"] else ""
    return "to move" if seat == view["seat"] else ""
