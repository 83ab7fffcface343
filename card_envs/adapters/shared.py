"""What the environments have in common: spaces, forfeits and rendering."""

import warnings
from collections.abc import Container, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from card_envs.engine.checks import choice, shown, unknown
from card_envs.engine.game import Game
from card_envs.engine.table import Table
from card_envs.system.extras import require_extra

if TYPE_CHECKING:
    from card_envs.drawing.window import Window

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2
FORFEIT = -1.0
NEEDS_RESET = "Call reset() first: no game is in progress."
_FORFEITED = (
    "Illegal move, so the seat forfeits, as it will at later ones. Choose within the action mask: "
    "in Stable-Baselines3, only sb3-contrib's MaskablePPO and its helpers do, and predict() needs "
    "action_masks. To learn which move it was, give on_illegal='raise'."
)


class NeedsReset(ResetNeeded, RuntimeError):
    """No game is in progress. It is Gymnasium's own error for that, and a `RuntimeError`."""


def observation_type(dtype: Any) -> np.dtype[Any]:
    """The keyword `dtype`, checked."""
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
    """The space of so many seats' observations, side by side."""
    return spaces.Box(0, np.tile(game.layout.high, seats).astype(dtype), dtype=dtype.type)


class IllegalMoves:
    """What an environment does about an illegal move: it `raises`, or else the seat forfeits."""

    def __init__(self, on_illegal: object) -> None:
        self.raises = choice("on_illegal", on_illegal, ("forfeit", "raise")) == "raise"
        self._warned = False

    def warn(self) -> None:
        """Warn of the first forfeit, in words and from a line that all environments share."""
        if not self._warned:
            warnings.warn(_FORFEITED, stacklevel=1)  # so that Python shows it once for them all
            self._warned = True


def position_in(options: object, keywords: Container[str], *allowed: str) -> Any:
    """What the options of a `reset` ask to start from, or None. Unknown options are refused."""
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise ValueError(f"options is a dict such as {{'position': p}}, not {shown(options)}.")
    for key in options:
        if key in keywords:
            raise ValueError(f"reset() takes no keywords. Give {key} when making the environment.")
        if key != "position" and key not in allowed:
            raise ValueError(unknown("option of reset()", key, ["position"]))
    return options.get("position")


class Screen:
    """Shows a table in one of the render modes."""

    def __init__(self, mode: object) -> None:
        self.mode = None if mode is None else choice("render_mode", mode, RENDER_MODES)
        self._window: Window | None = None
        if self.mode in ("human", "rgb_array"):
            modules = ("PIL", "pygame") if self.mode == "human" else ("PIL",)
            require_extra("render", f"render_mode={self.mode!r}", *modules)

    def show(self, table: Table, seat: int) -> Any:
        """Render a seat's view: as text, as pixels, or in the window."""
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
