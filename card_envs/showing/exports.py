"""A game as an animated GIF, and as one web page."""

import heapq
import io
import json
import os
from html import escape
from string import Template
from typing import Any, SupportsIndex

from card_envs.drawing.pictures import image
from card_envs.engine.table import Table
from card_envs.records import Record
from card_envs.showing.packing import asset
from card_envs.showing.replay import MOST_IN_A_PAGE, Replay
from card_envs.system.extras import require_extra
from card_envs.system.files import user_path, write_atomically

MOST_IN_A_GIF = 1_000  # Pillow holds every frame, of 0.7 MB, until it has the last
_FRAME_MS, _LAST_FRAME_MS = 900, 4000
_EXACT_COLOURS = 64  # the commonest, so that large areas keep their shade


def save_gif(
    record: Record | Table,
    path: str | os.PathLike[str],
    seat: SupportsIndex | None = None,
    reveal: bool = False,
) -> None:
    """Write a game as a GIF, as one seat saw it (by default seat 0). `reveal` shows every hand."""
    require_extra("render", "A GIF", "PIL")
    from PIL import Image

    scenes = list(Replay(record, seat, reveal, MOST_IN_A_GIF).scenes())
    # One palette for all frames: colours don't flicker, and only what changes is stored.
    samples = [image(each) for each in (*scenes[:: len(scenes) // 5 + 1], scenes[-1])]
    strip = Image.new("RGB", (samples[0].width, samples[0].height * len(samples)))
    for at, sample in enumerate(samples):
        strip.paste(sample, (0, at * sample.height))
    palette = strip.quantize(255 - _EXACT_COLOURS, Image.Quantize.MAXCOVERAGE)
    counted: list[tuple[int, Any]] = strip.getcolors(strip.width * strip.height) or []
    exact = [part for _, colour in heapq.nlargest(_EXACT_COLOURS, counted) for part in colour]
    palette.putpalette([*exact, *(palette.getpalette() or [])])
    frames = (image(each).quantize(palette=palette, dither=Image.Dither.NONE) for each in scenes)
    durations = [_FRAME_MS] * (len(scenes) - 1) + [_LAST_FRAME_MS]
    gif = io.BytesIO()
    next(frames).save(
        gif, "GIF", save_all=True, append_images=frames, duration=durations, loop=0, optimize=False
    )
    write_atomically(user_path(path), gif.getvalue())


def save_html(
    record: Record | Table,
    path: str | os.PathLike[str],
    seat: SupportsIndex | None = None,
    reveal: bool = False,
) -> None:
    """Write a page that steps through a game and loads nothing. The arguments are `save_gif`'s."""
    replay = Replay(record, seat, reveal, MOST_IN_A_PAGE)
    page = Template(asset("page.html")).substitute(
        title=escape(replay.game.title),
        style=asset("table.css"),
        script=asset("table.js", "replay.js"),
        replay=json.dumps(replay.packed(), separators=(",", ":")).replace("<", "\\u003c"),
    )
    write_atomically(user_path(path), page)
