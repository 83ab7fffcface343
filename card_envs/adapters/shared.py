"""What the environments have in common: spaces, forfeits and rendering."""

import warnings
from typing import Any

import numpy as np
from gymnasium import spaces

from card_envs.engine.checks import choice
from card_envs.engine.game import Game
from card_envs.engine.table import Table

RENDER_MODES = ["ansi", "human"]
FORFEIT = -1.0
NEEDS_RESET = "Call reset() first: no game is in progress."


def observation_box(game: Game) -> spaces.Space[Any]:
    return spaces.Box(0, game.layout.high, dtype=np.int8)


def raises_on_illegal(on_illegal: object) -> bool:
    return choice("on_illegal", on_illegal, ("forfeit", "raise")) == "raise"


def warn_of_forfeit(refusal: str) -> None:
    warnings.warn(f"Illegal move, so the seat forfeits. {refusal}", stacklevel=4)


class Screen:
    """Shows a table in one of the render modes."""

    def __init__(self, mode: object) -> None:
        self.mode = None if mode is None else choice("render_mode", mode, RENDER_MODES)

    def show(self, table: Table, seat: int) -> Any:
        if self.mode is None:
            warnings.warn("render() needs an environment made with a render_mode.", stacklevel=3)
        elif self.mode == "ansi":
            return table.text(seat)
        else:
            print(table.text(seat), end="\n\n")
        return None

    def close(self) -> None:
        pass
