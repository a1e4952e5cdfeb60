"""Text in any script, as small pictures. OpenCV 4 draws ASCII only."""

import textwrap
import unicodedata
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cascades.arrays import Array
from live_recog.overlay.fonts import font_for

Colour = tuple[int, int, int]
"""Blue, green, red."""

WHITE, INK, GREY = (245, 242, 240), (34, 26, 22), (160, 156, 152)
GREEN, AMBER, BLUE, PINK = (140, 214, 74), (70, 186, 255), (250, 190, 120), (210, 130, 255)


@lru_cache(512)
def text_picture(text: str, size_px: int, colour: Colour = WHITE, behind: Colour = INK) -> Array:
    """A (height, width, 3) BGR picture of one line, with a margin."""
    layout = None
    if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text):
        # Pillow can join and order these scripts only where the system has FriBiDi.
        from arabic_reshaper import reshape
        from bidi import get_display

        text, layout = get_display(reshape(text)), ImageFont.Layout.BASIC
    runs = [(_font(path, size_px, layout), "".join(run)) for path, run in groupby(text, font_for)]
    margin = size_px * 0.4
    width = sum(font.getlength(run) for font, run in runs)
    image = Image.new("RGB", (round(width + 2 * margin), round(size_px * 1.55)), behind)
    pen, x = ImageDraw.Draw(image), margin
    for font, run in runs:
        pen.text((x, size_px * 1.13), run, colour, font, anchor="ls")
        x += font.getlength(run)
    return np.asarray(image)


@lru_cache(256)
def lines_within(text: str, size_px: int, width_px: int, most: int) -> list[str]:
    """The text in up to `most` lines of that width. If some is left over, they end in "…"."""
    for letters in range(min(len(text), 3 * width_px // size_px), 1, -1):
        lines = textwrap.wrap(text, letters)
        if len(lines) > most:
            lines[most - 1 :] = [" ".join(lines[most - 1 :])[: letters - 1] + "…"]
        if all(_length_px(line, size_px) <= width_px for line in lines):
            return lines
    return [text[:1]]


def _length_px(text: str, size_px: int) -> float:
    runs = groupby(text, font_for)
    return sum(_font(path, size_px, None).getlength("".join(run)) for path, run in runs)


@lru_cache(64)
def _font(path: Path, size_px: int, layout: ImageFont.Layout | None) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size_px, layout_engine=layout)


def paste(canvas: Array, picture: Array, x: int, y: int) -> tuple[int, int]:
    """Copy a picture in, moved as little as keeps it inside. Returns where it went."""
    picture = picture[: canvas.shape[0], : canvas.shape[1]]
    height, width = picture.shape[:2]
    x, y = min(max(x, 0), canvas.shape[1] - width), min(max(y, 0), canvas.shape[0] - height)
    canvas[y : y + height, x : x + width] = picture
    return x, y


def paste_centred(canvas: Array, picture: Array, y: int) -> None:
    paste(canvas, picture, (canvas.shape[1] - picture.shape[1]) // 2, y)
