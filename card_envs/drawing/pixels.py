"""The painter that makes pixels, with Pillow. A frame is only a few dozen pasted sprites."""

import math
from functools import lru_cache
from itertools import accumulate, groupby
from pathlib import Path

from PIL import Image, ImageColor, ImageDraw, ImageFont

from card_envs.drawing.shapes import Box, Polygon, Scene, Shape, Sprite, Text, cached

_FONT = Path(__file__).with_name("Lato-Bold.ttf")
_FINE = 3  # Pillow does not smooth edges, so shapes are drawn this much larger and then reduced


def paint(scene: Scene) -> Image.Image:
    """A scene as an RGB image."""
    frame = _ground(scene.ground).copy()
    for (sprite, y), run in groupby(scene.placed, lambda placed: (placed.sprite, placed.y)):
        xs = [round(placed.x) for placed in run]
        left = min(xs)
        image = _row(sprite, tuple(x - left for x in xs))
        frame.paste(image, (left, round(y)), image)
    return frame


@cached
def _row(sprite: Sprite, offsets: tuple[int, ...]) -> Image.Image:
    """A sprite, or several of it side by side: a hand of card backs is then one paste."""
    if len(offsets) == 1:
        return _draw(sprite)
    row = Image.new("RGBA", (max(offsets) + sprite.width, sprite.height))
    for offset in offsets:
        row.alpha_composite(_row(sprite, (0,)), (offset, 0))
    return row


@lru_cache(maxsize=8)
def _ground(sprite: Sprite) -> Image.Image:
    return _draw(sprite).convert("RGB")


def _draw(sprite: Sprite) -> Image.Image:
    image = Image.new("RGBA", (sprite.width, sprite.height))
    for shape in sprite.shapes:
        *colour, alpha = ImageColor.getrgb(shape.colour + "ff" * (len(shape.colour) == 7))
        left, top, mask = _mask(shape, sprite.zoom, alpha)
        layer = Image.new("RGBA", mask.size, tuple(colour))
        layer.putalpha(mask)
        image.alpha_composite(layer, (left, top))
    return image


@lru_cache(maxsize=64)
def _font(size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(_FONT), size, layout_engine=ImageFont.Layout.BASIC)


def _mask(shape: Shape, zoom: float, alpha: int) -> tuple[int, int, Image.Image]:
    """How much a shape covers each pixel, from the left and top that come with it."""
    if isinstance(shape, Text):
        return _text_mask(shape, zoom, alpha)
    if isinstance(shape, Polygon):
        points = shape.points
    else:
        points = ((shape.x, shape.y), (shape.x + shape.width, shape.y + shape.height))
    xs, ys = [x * zoom for x, _ in points], [y * zoom for _, y in points]
    left, top = math.floor(min(xs)), math.floor(min(ys))
    size = (int(max(xs)) + 1 - left) * _FINE, (int(max(ys)) + 1 - top) * _FINE
    fine = [((x - left) * _FINE, (y - top) * _FINE) for x, y in zip(xs, ys, strict=True)]
    mask = Image.new("L", size)
    pen = ImageDraw.Draw(mask)
    if isinstance(shape, Box):
        x0, y0, x1, y1 = (round(value) for point in fine for value in point)
        corners = x0, y0, max(x0, x1 - 1), max(y0, y1 - 1)
        radius, line = (round(value * zoom * _FINE) for value in (shape.radius, shape.line))
        pen.rounded_rectangle(corners, radius, None if line else alpha, alpha, line)
    else:
        pen.polygon(fine, alpha)
    return left, top, mask.reduce(_FINE)


@cached
def _word(word: str, size: float, above: int, below: int, alpha: int) -> Image.Image:
    """A word's mask, cached since new sentences are mostly old words and setting type is slow.

    It is set at twice the size, since glyphs go on whole pixels, which spaces small text unevenly.
    """
    font = _font(2 * size)
    mask = Image.new("L", (math.ceil(font.getlength(word)) + 1, 2 * (above + below)))
    ImageDraw.Draw(mask).text((0, 2 * above), word, alpha, font, anchor="ls")
    return mask


def _text_mask(shape: Text, zoom: float, alpha: int) -> tuple[int, int, Image.Image]:
    size = round(shape.size * zoom, 1)
    above, below, space = math.ceil(size), math.ceil(0.3 * size), round(0.42 * size)
    words = [_word(word, size, above, below, alpha) for word in shape.words.split(" ")]
    starts = [0, *accumulate(word.width + space for word in words)]
    mask = Image.new("L", (starts.pop() - space, 2 * (above + below)))
    for word, start in zip(words, starts, strict=True):
        mask.paste(word, (start, 0))
    width = max(1, round(shape.width * zoom))
    mask = mask.resize((width, above + below), Image.Resampling.LANCZOS)
    x, y = round(shape.x * zoom), round(shape.y * zoom)
    if shape.upside_down:
        return x - width, y - below, mask.transpose(Image.Transpose.ROTATE_180)
    return x, y - above, mask
