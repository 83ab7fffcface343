"""A window that shows frames, with pygame."""

import os
import time

import numpy as np
from numpy.typing import NDArray

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or SDL swallows SIGTERM, in forks too
import pygame

_POLL = 0.02


class Window:
    """A window that holds each frame for `seconds`, until its user closes it."""

    def __init__(self, title: str, seconds: float) -> None:
        self._title, self._seconds = title, seconds
        self._window: pygame.Window | None = None
        self._dismissed, self._free_at = False, 0.0

    def show(self, frame: NDArray[np.uint8]) -> None:
        """Show a frame, once the last has had its time."""
        while self._window is not None and self._wait():
            time.sleep(_POLL)
        if self._dismissed:
            return
        size = frame.shape[1], frame.shape[0]
        window = self._window = self._window or self._open(size)
        window.get_surface().blit(pygame.image.frombuffer(frame.tobytes(), size, "RGB"), (0, 0))
        window.flip()
        # SDL falls back on these when there is no display, and then nobody is watching.
        if pygame.display.get_driver() not in ("dummy", "offscreen"):
            self._free_at = time.monotonic() + self._seconds

    def _open(self, size: tuple[int, int]) -> pygame.Window:
        try:
            pygame.display.init()
            return pygame.Window(self._title, size)
        except pygame.error as error:
            raise OSError(
                f"Can't open a window ({error}). With no display, use render_mode='rgb_array'."
            ) from None

    def _wait(self) -> bool:
        """Answer the window system, and tell whether the last frame is still due more time."""
        for event in pygame.event.get():
            if event.type == pygame.WINDOWCLOSE:
                if event.window is self._window:
                    self._dismissed = True
                    self.close()
                elif event.window is not None:
                    event.window.hide()  # another environment's
        return time.monotonic() < self._free_at

    def close(self) -> None:
        """Close the window, if it is open."""
        if self._window is not None:
            self._window.destroy()
            self._window = None

    def __reduce__(self) -> tuple[object, ...]:
        return Window, (self._title, self._seconds)  # a copy opens a window of its own
