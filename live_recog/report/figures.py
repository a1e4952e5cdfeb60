"""The pieces that a section is made of, each ready to be put in the page.

Names and keys are kept as text and never drawn, so that the browser wraps them, orders them and
finds a font for them.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from cascades.arrays import Array
from cascades.face import CROP_PX

GREEN, AMBER, BLUE, GREY = "#15905a", "#d97a00", "#2a6fd0", "#7a8494"


@dataclass(frozen=True)
class Tile:
    image: str
    caption: str = ""


@dataclass(frozen=True)
class Key:
    """What a colour, a number or both stand for."""

    label: str
    colour: str = ""
    number: int | None = None


@dataclass(frozen=True)
class Bars:
    label: str
    heights: Sequence[float]
    """From -1 to 1."""


@dataclass(frozen=True)
class Matrix:
    """A picture with a label for each of its equal rows and columns."""

    image: str
    rows: Sequence[str]
    columns: Sequence[str]


@dataclass(frozen=True)
class Pin:
    """A face on a map. Rows and columns count from 0."""

    image: str
    key: Key
    row: int
    column: int


@dataclass(frozen=True)
class Exhibit:
    """One figure, and what it shows. With only a `reading`, it says what the figure needs."""

    reading: str
    tiles: Sequence[Tile] = ()
    thumbnails: Sequence[Tile] = ()
    """Small, and with their captions shown only on pointing."""
    bars: Sequence[Bars] = ()
    chart: str = ""
    matrix: Matrix | None = None
    pins: Sequence[Pin] = ()
    key: Sequence[Key] = ()
    table: Sequence[Sequence[str]] = ()
    """Its first row is the heading."""


@dataclass(frozen=True)
class Section:
    title: str
    exhibits: Sequence[Exhibit]


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def png(picture: Array) -> str:
    return data_url("image/png", cv2.imencode(".png", picture)[1].tobytes())


def face_tile(row: Array, caption: str = "") -> Tile:
    """From a row of `pixels`, whose values are standard deviations."""
    return Tile(png((128 + 48 * row).clip(0, 255).astype(np.uint8).reshape(CROP_PX, -1)), caption)


def heat_map(shares: Array, colours: str) -> str:
    """Values from 0 to 1 as a picture, in one of matplotlib's colour maps."""
    return png(cv2.cvtColor(colormaps[colours](shares, bytes=True), cv2.COLOR_RGBA2BGR))


def numbered(names: Sequence[str]) -> list[Key]:
    return [Key(name, number=number) for number, name in enumerate(names, 1)]


def coloured(names: Sequence[str]) -> list[Key]:
    """For up to twenty: ten strong colours, and then their pale twins."""
    palette = colormaps["tab20"]
    return [Key(name, to_hex(palette(2 * n % 20 + n // 10)), n + 1) for n, name in enumerate(names)]
