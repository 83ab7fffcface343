"""What the environments have in common: spaces, forfeits and rendering."""

import logging
import warnings
from collections.abc import Container, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from card_envs.engine.checks import choice, shown
from card_envs.engine.game import Game
from card_envs.engine.table import Table
from card_envs.system.extras import require_extra

if TYPE_CHECKING:
    from card_envs.drawing.window import Window

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2
FORFEIT = -1.0
NEEDS_RESET = "Call reset() first: no game is in progress."


class NeedsReset(ResetNeeded, RuntimeError):
    """Gymnasium's own error for this, and the one that our other environments raise."""


def observation_type(dtype: Any) -> np.dtype[Any]:
    try:
        found = np.dtype(np.float32 if dtype is None else dtype)
    except (TypeError, ValueError):
        found = np.dtype(object)
    if found.kind not in "iuf":
        raise ValueError(
            f"dtype must be one of NumPy's number types, such as 'int8', not {shown(dtype)}."
        )
    return np.dtype(found.type)


def observation_box(game: Game, dtype: np.dtype[Any], seats: int = 1) -> spaces.Space[Any]:
    return spaces.Box(0, np.tile(game.layout.high, seats).astype(dtype), dtype=dtype.type)


def raises_on_illegal(on_illegal: object) -> bool:
    return choice("on_illegal", on_illegal, ("forfeit", "raise")) == "raise"


def warn_of_forfeit(refusal: str) -> None:
    warnings.warn(
        f"Illegal move, so the seat forfeits. {refusal} Choose within the action mask. In "
        "Stable-Baselines3, only sb3-contrib's MaskablePPO and its helpers do, and predict() "
        "needs action_masks.",
        stacklevel=4,
    )


def position_in(options: object) -> Any:
    """What the options of a `reset` ask to start from, or None."""
    return options.get("position") if isinstance(options, Mapping) else None


def warn_of_options(options: object, keywords: Container[str]) -> None:
    """The libraries' own checks pass options that mean nothing, so only our keywords count."""
    if isinstance(options, Mapping) and (ours := [key for key in options if key in keywords]):
        _log_once(f"reset() takes no keywords. Give {', '.join(ours)} when making the env.")


@cache
def _log_once(message: str) -> None:
    """Logged, since programs that make errors of warnings may rely on options being ignored."""
    logging.getLogger("card_envs.env").warning(message)


class Screen:
    """Shows a table in one of the render modes."""

    def __init__(self, mode: object) -> None:
        self.mode = None if mode is None else choice("render_mode", mode, RENDER_MODES)
        self._window: Window | None = None
        if self.mode in ("human", "rgb_array"):
            modules = ("PIL", "pygame") if self.mode == "human" else ("PIL",)
            require_extra("render", f"render_mode={self.mode!r}", *modules)

    def show(self, table: Table, seat: int) -> Any:
        if self.mode is None:
            warnings.warn("render() needs an environment made with a render_mode.", stacklevel=3)
        elif self.mode == "ansi":
            return table.text(seat)
        elif self.mode == "rgb_array":
            return table.pixels(seat)
        else:
            from card_envs.drawing import window

            self._window = self._window or window.Window(table.definition.title, 1 / RENDER_FPS)
            self._window.show(table.pixels(seat))
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None
