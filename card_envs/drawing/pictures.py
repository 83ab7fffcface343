"""A view as a picture. Unless all cards are asked for, nothing else goes into one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from card_envs.drawing.furniture import Furniture, notice, showcase
from card_envs.drawing.layout import Player, in_the_middle, lay_out
from card_envs.drawing.shapes import Scene
from card_envs.system.extras import require_extra
from card_envs.text.narration import cards_spent, ending, seat_names, won_with
from card_envs.text.plain import printable
from card_envs.text.words import View, Words

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Presentation(Words):
    """A `Game`'s optional fields for words and pictures. Without `furnish`, pictures are plain."""

    furnish: Callable[[View, dict[str, Any] | None], Furniture] | None = None
    """The game's part of a picture of a view. The position comes too if all cards are shown."""


def image(picture: Scene) -> Image:
    """A scene as a Pillow image."""
    require_extra("render", "A picture in pixels", "PIL")
    from card_envs.drawing.pixels import paint

    return paint(picture)


def scene(
    game: Presentation,
    view: View,
    position: dict[str, Any] | None,
    *,
    title: str,
    options: Iterable[str],
    details: Sequence[str],
    legal: Sequence[str],
    last_move: str,
    agents: Sequence[str],
) -> Scene:
    """What a seat sees, or with a `position` every hand.

    `details` are the view in words, for a game without furniture. `legal` names the viewer's
    moves, and `agents` who plays in each seat.
    """
    if game.furnish:
        furniture = game.furnish(view, position)
    else:
        furniture = notice([printable(line) for line in details])
    if position:
        hands: Sequence[Sequence[str | None]] = [furniture.sort(each) for each in position["hands"]]
    else:
        hands = _hands_as_seen(view, furniture)
    names = _names(game, view, agents)
    clockwise = [(view["observer"] + places) % len(hands) for places in range(len(hands))]
    return lay_out(
        furniture,
        [Player(each, names[each], hands[each], _status(view, each)) for each in clockwise],
        playable={card for action in legal for card in cards_spent(game, action, view)},
        title=title,
        subtitle=" · ".join([*options, f"step {view['steps']:,}"]),
        news=f"{last_move} {ending(game, view)}".strip(),
    )


def with_winning_cards(
    picture: Scene, game: Presentation, view: View, shown: Mapping[int, Sequence[str]]
) -> Scene:
    """A picture with each winner's cards laid over the middle of the table."""
    furniture = game.furnish(view, None) if game.furnish else Furniture([])
    names = seat_names(game, view)
    rows = [(f"{names[seat]} won with", cards) for seat, cards in shown.items()]
    told = " ".join(won_with(game, view, seat, cards) for seat, cards in shown.items())
    table = (*picture.table, *in_the_middle(showcase(furniture.deck, rows)))
    return replace(picture, table=table, news=f"{picture.news} {told}")


def _names(game: Presentation, view: View, agents: Sequence[str]) -> list[str]:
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
