"""Pictures as data for `table.js`, which adds real text and lays the hand out to fit the screen."""

import json
from pathlib import Path
from typing import Any

from card_envs.drawing import svg
from card_envs.drawing.shapes import Placed, Scene, Sprite
from card_envs.text.narration import card_name
from card_envs.text.words import Words


def asset(*names: str) -> str:
    """The text of some of this folder's files, one after another."""
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


class Packer:
    """Packs scenes as frames, which list their parts by number, since most recur in a game."""

    def __init__(self, game: Words) -> None:
        self._game = game
        self._numbers: dict[str, int] = {}
        self._sprites: dict[Sprite, Placed] = {}

    def frame(self, scene: Scene) -> dict[str, Any]:
        """A scene as data, whose parts are kept for `shared`."""
        stamps = [Placed(scene.ground, 0, 0), *scene.table]
        hand = [placed for placed in scene.hand if placed.card]
        self._sprites |= {placed.sprite: placed for placed in (*stamps, *hand)}
        return {
            "stamps": [self._number(svg.stamp(placed)) for placed in stamps],
            "hand": [self._number(self._card(placed, scene)) for placed in hand],
            "seats": [self._number(plate._asdict()) for plate in scene.plates],
            "words": scene.summary,
            "move": scene.news,
        }

    def _card(self, placed: Placed, scene: Scene) -> dict[str, Any]:
        face = placed.sprite
        return {
            "card": placed.card,
            "name": card_name(self._game, placed.card),
            "face": svg.name_of(face),
            "box": [placed.x, placed.y, face.width, face.height],
            "lit": placed.card in scene.playable,
        }

    def _number(self, part: object) -> int:
        return self._numbers.setdefault(json.dumps(part), len(self._numbers))

    def shared(self) -> dict[str, Any]:
        """What the frames so far refer to."""
        inside = f'{svg.definitions(self._sprites.values())}<g class="frame"></g>'
        return {
            "svg": svg.document(next(iter(self._sprites)), inside),
            "parts": [json.loads(part) for part in self._numbers],
        }
