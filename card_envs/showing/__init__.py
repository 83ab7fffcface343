"""Watching and playing: a record as a GIF or a web page, and widgets for Jupyter."""

from typing import TYPE_CHECKING, Any

from card_envs.showing.exports import save_gif, save_html
from card_envs.system.extras import require_extra

if TYPE_CHECKING:
    from card_envs.showing.widgets import PlayWidget, ReplayWidget

__all__ = ["PlayWidget", "ReplayWidget", "save_gif", "save_html"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("notebook", name, "anywidget")
    from card_envs.showing import widgets

    return getattr(widgets, name)
